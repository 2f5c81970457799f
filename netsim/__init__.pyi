from .errors import DataError as DataError
from .errors import LimitError as LimitError
from .errors import ModelError as ModelError
from .errors import NetsimError as NetsimError
from .errors import UnknownNameError as UnknownNameError
