//! The release of Zabbix, which decides the names that its API answers to.

use std::{fmt, str::FromStr};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

impl Version {
    pub const OLDEST: Self = Self(6, 0);

    /// The select for an object's host groups.
    pub fn select_groups(self) -> &'static str {
        if self >= Self(6, 2) { "selectHostGroups" } else { "selectGroups" }
    }

    pub fn select_acknowledges(self) -> &'static str {
        if self >= Self(7, 0) { "selectAcknowledges" } else { "select_acknowledges" }
    }

    pub fn select_alerts(self) -> &'static str {
        if self >= Self(7, 0) { "selectAlerts" } else { "select_alerts" }
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split('.').map(str::parse);
        match (parts.next(), parts.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self(major, minor)),
            _ => Err("not a Zabbix version".to_owned()),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}
