//! Masks the credentials among the arguments of an item key.

use super::{MASK, mask_text};

/// Where the password is, counted from zero, in the keys that Zabbix documents with one.
fn password_position(key: &str) -> Option<usize> {
    match key.split('.').next()? {
        "mysql" | "pgsql" | "oracle" | "mssql" | "mongodb" | "ceph" | "memcached" => Some(2),
        "redis" => Some(1),
        "mqtt" => Some(3),
        _ => None,
    }
}

pub fn mask_key(key: &str) -> String {
    let masked = key.split_once('[').and_then(|(name, rest)| {
        let position = password_position(name)?;
        let mut arguments = arguments(rest.strip_suffix(']')?);
        let password = arguments.get_mut(position)?;
        let bare = password.trim().trim_matches('"');
        let is_macro = bare.starts_with("{$") && bare.find('}') == Some(bare.len() - 1);
        if !bare.is_empty() && !is_macro {
            *password = MASK;
        }
        Some(format!("{name}[{}]", arguments.join(",")))
    });
    mask_text(masked.as_deref().unwrap_or(key)).into_owned()
}

/// Splits at the commas that are outside quotes and nested brackets.
fn arguments(list: &str) -> Vec<&str> {
    let (mut quoted, mut escaped, mut nested, mut at_start) = (false, false, false, true);
    let ends_argument = |c: char| {
        let ends = c == ',' && !quoted && !nested;
        match c {
            '"' if quoted => quoted = escaped,
            '"' => quoted = at_start,
            '[' if at_start && !quoted => nested = true,
            ']' if !quoted => nested = false,
            _ => {}
        }
        escaped = c == '\\';
        at_start = c == ',' || (at_start && matches!(c, ' ' | '['));
        ends
    };
    list.split(ends_argument).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_password_argument_is_masked() {
        for (key, masked) in [
            ("mysql.ping[db,root,hunter2]", "mysql.ping[db,root,******]"),
            (r#"pgsql.ping["a,b", "u","x\",y",shop]"#, r#"pgsql.ping["a,b", "u",******,shop]"#),
            ("redis.info[tcp://r,hunter2,memory]", "redis.info[tcp://r,******,memory]"),
            ("web.page.get[http://u:hunter2@h/]", "web.page.get[http://u:******@h/]"),
            (r#"mysql.ping[db,root,"{$PASSWORD}"]"#, r#"mysql.ping[db,root,"{$PASSWORD}"]"#),
            ("vfs.fs.size[/,pused]", "vfs.fs.size[/,pused]"),
        ] {
            assert_eq!(mask_key(key), masked);
        }
    }
}
