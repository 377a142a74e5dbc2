//! The two rules for masking. Prose must stay readable, and code errs towards masking.

use std::borrow::Cow;

use super::{
    commands, keys,
    mask::{Places, mask},
    pairs, tokens,
};

/// For log lines, names, messages and errors: masks only what has a credential's form.
pub fn mask_prose(text: &str) -> Cow<'_, str> {
    if is_a_short_word(text) {
        return Cow::Borrowed(text);
    }
    let mut places = in_any_text(text);
    pairs::find_in_prose(text, &mut places);
    // An error quotes the key of the item that failed.
    if text.contains("system.run[") {
        commands::find_in_any(text, &mut places);
    }
    mask(text, places)
}

/// For keys, commands, expressions, addresses, tags and the values of macros.
pub fn mask_code(text: &str) -> Cow<'_, str> {
    if is_a_short_word(text) {
        return Cow::Borrowed(text);
    }
    let mut places = in_any_text(text);
    pairs::find_in_code(text, &mut places);
    commands::find_in_any(text, &mut places);
    mask(text, places)
}

/// As most tags and many names are. A credential is known by what stands beside it, or is long.
fn is_a_short_word(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    text.len() < tokens::SHORTEST_ALONE && text.bytes().all(is_plain)
}

fn in_any_text(text: &str) -> Places {
    let mut places = Places::new();
    keys::find(text, &mut places);
    tokens::find(text, &mut places);
    commands::find_in_known(text, &mut places);
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_the_form_of_a_credential_is_masked_once_and_for_all() {
        for text in [
            "cannot reach https://monitor:hunter2@db.example/health",
            "postgres://app:p@hunter2@db/app",
            "login password=hunter2&user=a",
            "the password: hunter2",
            "invalid password password=hunter2",
            "password=\"hunter2",
            "refresh token: hunter2x9",
            "?token=hunter",
            r#"{"api_key": "hunter2 x", "a": 1}"#,
            r#"{"token": "hunter"}"#,
            r#"body={\"password\":\"hunter2\"}"#,
            "DB_PASS=hunter2",
            "PGPASSWORD=hunter2 psql",
            "Authorization: Basic hunter2",
            "Authorization: hunter2hunter2",
            "sent Bearer hunter2hunter2",
            "Cookie: id=hunter2; theme=dark",
            "CREATE USER a IDENTIFIED BY 'hunter2'",
            "curl -u admin:hunter2 localhost",
            "curl -sumon:hunter2 localhost",
            "mysql -h db -phunter2 shop",
            "ldapsearch -x -w hunter2",
            "redis-cli -a hunter2 ping",
            "snmpget -v3 -A hunter2 -X hunter3 sw",
            "sqlplus -s mon/hunter2@orcl",
            "smbclient -U mon%hunter2 //fs/a",
            "tool --db-password hunter2",
            "ghp_hunter2hunter2hunter2",
            "비밀번호 Pwd=hunter2;",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END",
        ] {
            for rule in [mask_prose, mask_code] {
                let masked = rule(text);
                assert!(!masked.contains("hunter"), "{masked}");
                assert_eq!(rule(&masked), masked);
            }
        }
    }

    #[test]
    fn the_shortest_token_is_not_taken_for_a_word() {
        let key = format!("AKIA{}", "X".repeat(16));
        assert_eq!([mask_prose(&key), mask_code(&key)], [super::super::MASK; 2]);
    }

    #[test]
    fn prose_is_left_alone() {
        for text in [
            "Failed password for root from 10.0.0.1",
            "Access denied for user 'app'@'db' (using password: YES)",
            "invalid token: expired at 12:00",
            "Unexpected token: '<' at line 4",
            "API token: days left",
            "authorization: denied for user app",
            "Bearer authentication failed",
            "cookie: not set",
            "identified by the scanner",
            "sudo: app : PWD=/home/app ; USER=root",
            "tests passed: 12, pass=12, bypass=1",
            "mkdir -p cache",
            "oncall@example.com",
        ] {
            assert_eq!(mask_prose(text), text);
        }
    }

    #[test]
    fn in_a_key_only_the_credential_is_masked() {
        for (key, masked) in [
            ("mysql.ping[db,root,hunter2]", "mysql.ping[db,root,******]"),
            (
                r#"pgsql.ping["a,b", "u","x\",y",shop]"#,
                r#"pgsql.ping["a,b", "u","******",shop]"#,
            ),
            (
                "pgsql.locks[db,5432,mon,hunter2,shop]",
                "pgsql.locks[db,5432,mon,******,shop]",
            ),
            (
                "pgsql.ping[tcp://[::1]:5432,1001,x]",
                "pgsql.ping[tcp://[::1]:5432,1001,******]",
            ),
            (
                "redis.info[tcp://r,hunter2,memory]",
                "redis.info[tcp://r,******,memory]",
            ),
            (
                "web.page.get[http://u:hunter2@h/]",
                "web.page.get[http://u:******@h/]",
            ),
            (
                r#"check.sh["--token","hunter"]"#,
                r#"check.sh["--token","******"]"#,
            ),
            (
                "system.run[probe -p hunter2 -v]",
                "system.run[probe -p ****** -v]",
            ),
            (
                "last(/db/mysql.ping[db,u,x],#5)",
                "last(/db/mysql.ping[db,u,******],#5)",
            ),
            (
                "pgsql.locks[db,,mon,hunter2,shop]",
                "pgsql.locks[db,,******,******,shop]",
            ),
            (
                "pgsql.locks[db,{$PG.PORT:a},mon,hunter2,shop]",
                "pgsql.locks[db,{$PG.PORT:a},mon,******,shop]",
            ),
            ("mysql.ping[db,u,{$A}x]", "mysql.ping[db,u,******]"),
        ] {
            assert_eq!(mask_code(key), masked);
        }
    }

    #[test]
    fn a_key_without_a_credential_is_left_alone() {
        for key in [
            r#"mysql.ping[db,root,"{$PASSWORD}"]"#,
            r#"mysql.dbsize["{$MYSQL.HOST}","{$MYSQL.PORT}","shop"]"#,
            "mysql.dbsize[localhost,3306,shop]",
            "system.run[tool password={$DB.PASSWORD}]",
            "system.run[ps -p 1 | wc -w]",
            "vfs.file.cksum[/etc/passwd,sha256]",
            "vfs.fs.size[/,pused]",
            "mysql.ping[db,root,{$DB.PASSWORD:shop}]",
        ] {
            assert_eq!(mask_code(key), key);
        }
    }
}
