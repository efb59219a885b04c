//! Selectors against the facts of section 3.8.1.
