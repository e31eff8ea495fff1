"""How pages spell dates. In the settings, the locale's own formats would override these."""

DATE_FORMAT = "j F Y"
DATETIME_FORMAT = "j F Y, H:i e"
