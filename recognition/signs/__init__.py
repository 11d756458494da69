"""Why a site has no form: the signs on its pages."""
