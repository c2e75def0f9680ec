//! Other people's text, put into a policy so that it stays text.

/// `key = "value"` and a new line.
pub(super) fn line(key: &str, value: &str) -> String {
    format!("{key} = {}\n", string(value))
}

/// As [`line`], with a list unless there is one value.
pub(super) fn lines(key: &str, values: &[String]) -> String {
    match values {
        [value] => line(key, value),
        _ => format!(
            "{key} = [{}]\n",
            values.iter().map(|value| string(value)).collect::<Vec<_>>().join(", ")
        ),
    }
}

/// JSON's strings are TOML's too, but for one character.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', r"\u007f")
}
