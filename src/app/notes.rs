//! Sentences on what limits an answer.
//!
//! A read returns its own notes with its value. So those of a read that is dropped go with it, and
//! none is lost by oversight.

/// Clients trust notes as ours, so they never hold a value, a log line or an error from a host.
#[derive(Debug, Default)]
pub struct Notes(Vec<String>);

#[must_use]
pub struct Noted<T> {
    value: T,
    notes: Notes,
}

impl<T> Noted<T> {
    /// For a reader that shows nothing of what the notes are about.
    pub fn value(&self) -> &T {
        &self.value
    }

    pub fn without_notes(self) -> T {
        self.value
    }
}

impl Notes {
    pub fn add(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.0.contains(&note) {
            self.0.push(note);
        }
    }

    pub fn append(&mut self, other: Self) {
        for note in other.0 {
            self.add(note);
        }
    }

    pub fn on<T>(self, value: T) -> Noted<T> {
        Noted { value, notes: self }
    }

    /// Takes over the notes of a read, and gives its value.
    pub fn keep<T>(&mut self, noted: Noted<T>) -> T {
        self.append(noted.notes);
        noted.value
    }

    pub fn into_sentences(self) -> Vec<String> {
        self.0
    }
}
