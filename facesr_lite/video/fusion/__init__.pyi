from .methods import METHODS as METHODS
from .methods import fuse as fuse
from .registered import RegisteredClip as RegisteredClip
from .registered import collect as collect
