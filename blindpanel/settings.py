INSTALLED_APPS = ["blindpanel", "deidentify", "panel", "evaluation"]
USE_TZ = True
