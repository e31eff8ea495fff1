"""The site: settings, URLs, accounts, studies and roles, the audit trail, tables in and out."""
