from .camera_mismatch import jpeg as jpeg
from .clusters import ClusterRegression as ClusterRegression
from .clusters import moments as moments
from .clusters import nearest as nearest
from .features import PatchBasis as PatchBasis
from .models import Best as Best
from .models import Fast as Fast
