import Refcask.Theorems
import Refcask.Example
