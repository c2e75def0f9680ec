//! Reads the settings of one configuration file.

use bstr::{BString, ByteSlice};
use gix_config::parse::{EventRef, Events};

use super::Setting;
use crate::word::Word;

/// The settings in `bytes`, in order. `None` if git would refuse the file.
pub fn parse(bytes: &[u8]) -> Option<Vec<Setting>> {
    let word = |bytes: &[u8]| Word::from(&*bytes.to_str_lossy());
    let mut settings = Vec::new();
    // The key so far, and how much of it is the section.
    let (mut key, mut section) = (BString::default(), 0);
    // A name without `=` is true.
    let mut raw: Option<BString> = None;
    for event in Events::from_bytes(bytes, None).ok()?.iter() {
        match event {
            EventRef::SectionHeader { name, separator, subsection_name } => {
                key.clear();
                key.extend(name.iter().map(u8::to_ascii_lowercase));
                if let Some(subsection) = subsection_name {
                    key.push(b'.');
                    key.extend_from_slice(subsection);
                }
                // The old form, `[branch.Main]`, ignores case throughout.
                if separator.is_some_and(|separator| separator == ".") {
                    key.make_ascii_lowercase();
                }
                section = key.len();
            }
            EventRef::SectionValueName(name) => {
                key.truncate(section);
                key.push(b'.');
                key.extend(name.iter().map(u8::to_ascii_lowercase));
            }
            EventRef::KeyValueSeparator => raw = Some(BString::default()),
            EventRef::ValueNotDone(part) => raw.get_or_insert_default().extend_from_slice(part),
            EventRef::Value(part) | EventRef::ValueDone(part) => {
                let value = raw.take().map_or_else(
                    || Word::from("true"),
                    |mut raw| {
                        raw.extend_from_slice(part);
                        word(&gix_config::value::normalize(&raw))
                    },
                );
                settings.push(Setting { key: word(&key), value: Ok(value) });
            }
            _ => {}
        }
    }
    Some(settings)
}

#[cfg(test)]
mod tests {
    #[test]
    fn files_are_read_as_people_save_them() {
        let clean = "[Remote \"Up\"]\n\tMirror\n\turl = \"a b\" # note\n[alias]\nx = one \\\ntwo\ny =\n[branch.Main]\nremote=\\\"o\n";
        let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
        for text in [clean, &saved] {
            let settings = super::parse(text.as_bytes()).unwrap();
            let shown: Vec<_> = settings
                .iter()
                .map(|setting| format!("{}={}", setting.key, setting.value.as_ref().unwrap()))
                .collect();
            assert_eq!(
                shown,
                [
                    "remote.Up.mirror=true",
                    "remote.Up.url='a b'",
                    "alias.x='one two'",
                    "alias.y=''",
                    "branch.main.remote='\"o'"
                ]
            );
        }
    }
}
