//! Rules, scopes and decisions.
