from blindpanel.settings import *  # noqa: F403
