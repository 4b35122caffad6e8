"""An edit tagger on a pretrained encoder. Its extras are imported only when one is made."""

from gec.encoder.model import Encoder
from gec.encoder.reading import Reading

__all__ = ["Encoder", "Reading"]
