//! A model-based conformance suite for JMS providers.
