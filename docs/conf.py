project = "sklearn_wordspace"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_build"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "literal"
autodoc_default_options = {"members": True, "member-order": "bysource"}
# Every "ndarray of shape …" would be taken for a link to the attributes of that name, and
# scikit-learn's generated method links into its own manual.
autodoc_default_options["exclude-members"] = "shape, " + ", ".join(
    f"set_{method}_request" for method in ("fit", "predict", "score", "split")
)
autodoc_typehints = "none"
napoleon_use_ivar = True
