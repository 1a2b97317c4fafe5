"""Copy between a folder and a store on a server, never over a newer edit."""

from nightfold.syncing.link import Outcome
from nightfold.syncing.pulling import pull
from nightfold.syncing.pushing import push

__all__ = ["Outcome", "pull", "push"]
