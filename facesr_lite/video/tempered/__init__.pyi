from .tempering import Layer as Layer
from .tempering import largest_rise as largest_rise
from .tempering import metropolis_move as metropolis_move
from .tempering import temper as temper
from .template import Template as Template
from .tracker import pose_likelihood as pose_likelihood
