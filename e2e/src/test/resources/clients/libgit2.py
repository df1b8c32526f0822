"""python3 libgit2.py clone|push|pull URL TOKEN FOLDER"""
import sys

import pygit2

action, url, token, folder = sys.argv[1:]


class Callbacks(pygit2.RemoteCallbacks):
    def push_update_reference(self, refname, message):
        if message is not None:
            raise RuntimeError(f"{refname}: {message}")


callbacks = Callbacks(credentials=pygit2.UserPass("git", token))
if action == "clone":
    pygit2.clone_repository(url, folder, callbacks=callbacks)
elif action == "push":
    pygit2.Repository(folder).remotes["origin"].push(["refs/heads/main"], callbacks=callbacks)
else:
    pygit2.Repository(folder).remotes["origin"].fetch(callbacks=callbacks)
