//! Reads what is meant for the client rather than the database: batch separators, and commands
//! whose free text would otherwise derail the lexer.

use super::{Keyword, Kind, Lexer, is_name_byte};

/// SQL*Plus commands that no PL/SQL statement starts with.
const SQLPLUS: &[&str] = &["prompt", "rem", "remark", "spool", "whenever", "define", "undefine"];
/// Those that could also be a variable's name, so that a closing `;` rules them out.
const SQLPLUS_WITHOUT_SEMICOLON: &[&str] = &[
    "accept",
    "break",
    "btitle",
    "clear",
    "col",
    "column",
    "compute",
    "conn",
    "connect",
    "def",
    "disc",
    "disconnect",
    "host",
    "pause",
    "print",
    "pro",
    "quit",
    "sho",
    "show",
    "start",
    "timing",
    "ttitle",
    "undef",
    "var",
    "variable",
];
const SQLPLUS_SETTINGS: &[&str] = &[
    "define",
    "echo",
    "escape",
    "feedback",
    "heading",
    "linesize",
    "long",
    "pagesize",
    "scan",
    "serveroutput",
    "sqlblanklines",
    "termout",
    "timing",
    "trimspool",
    "verify",
];
const RESOURCES: &[&str] = &["jar", "jars", "file", "files", "archive", "archives"];

impl Lexer<'_> {
    /// A client's command, where one starts here at the start of a statement.
    pub(super) fn client_command(&mut self) -> Option<Kind> {
        let (first, after) = word_at(self.rest());
        let second = word_at(after).0;
        let is_setting = is_one_of(first, &["set"]) && self.is_free_setting(after);
        let is_resource = is_one_of(first, &["add", "delete", "list", "remove"])
            && is_one_of(second, RESOURCES)
            && (self.rules.free_text_settings || !is_one_of(first, &["delete"]));
        let is_tool = is_one_of(first, &["dfs", "source", "put", "get", "rm", "ls"])
            && !after.starts_with(b":=")
            && (after.starts_with(b"-")
                || after.starts_with(b"/")
                || after.starts_with(b"@")
                || is_one_of(second, &["file"])
                || is_one_of(first, &["source"]) && !self.rules.sqlplus)
            && !self.rules.transact
            && !is_one_of(second, &["diagnostics"]);
        if is_setting || is_resource || is_tool {
            self.at = self.setting_end();
            return Some(Kind::Command);
        }
        if !self.starts_line {
            return None;
        }
        let line = || self.bytes[self.at..self.line_end()].trim_ascii_end();
        let is_command = match self.peek(0) {
            b'!' => true,
            b'#' => {
                self.rest().starts_with(b"#variable_conflict")
                    || self.rest().starts_with(b"#print_strict")
            }
            _ if is_one_of(first, &["tee", "notee"]) && !self.rules.sqlplus => true,
            b'@' => !self.rules.transact && !line().contains(&b'='),
            b'.' => self.peek(1).is_ascii_alphabetic(),
            b':' => {
                is_one_of(word_at(&self.rest()[1..]).0, &["setvar", "r", "connect", "on", "out"])
            }
            _ if is_one_of(first, &["delimiter"]) => {
                let line = line();
                let mark = line[first.len()..].trim_ascii();
                self.delimiter = if mark == b";" { b"" } else { mark };
                true
            }
            _ if !self.rules.sqlplus || after.starts_with(b":=") => false,
            _ if is_one_of(first, &["set"]) => {
                is_one_of(second, SQLPLUS_SETTINGS) && !line().contains(&b'=')
                    || !self.rules.any_vendor && !line().contains(&b';')
            }
            _ if is_one_of(first, SQLPLUS) => !self.rest()[first.len()..].starts_with(b"."),
            _ => {
                (!self.rules.any_vendor || self.previous() == Kind::Command)
                    && is_one_of(first, SQLPLUS_WITHOUT_SEMICOLON)
                    && !line().contains(&b';')
            }
        };
        is_command.then(|| {
            self.at = self.command_end();
            Kind::Command
        })
    }

    /// Whether the text after `SET` is Hive's `key=anything`.
    fn is_free_setting(&self, after: &[u8]) -> bool {
        let is_key_byte = |byte: &&u8| is_name_byte(**byte) || b".:-".contains(byte);
        let (key, rest) = after.split_at(after.iter().take_while(is_key_byte).count());
        let Some(value) = rest.trim_ascii_start().strip_prefix(b"=") else { return false };
        let is_row = key.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"new."));
        let is_hive_key = key.iter().any(|byte| b".:".contains(byte)) && !is_row;
        let is_query = value.trim_ascii_start().starts_with(b"(") && !is_hive_key;
        !key.is_empty()
            && !is_query
            && (self.rules.free_text_settings || (self.rules.any_vendor && is_hive_key))
    }

    /// The `;` that ends a setting, or the end of its line if a new statement follows.
    fn setting_end(&self) -> usize {
        let mut at = self.at;
        while let Some(&byte) = self.bytes.get(at) {
            let rest = &self.bytes[at + 1..];
            match byte {
                b';' => break,
                b'\\' => at += usize::from(rest.first().is_some_and(u8::is_ascii)),
                b'\'' | b'"' => {
                    let close = memchr::memchr2(byte, b'\n', rest).filter(|it| rest[*it] == byte);
                    at += close.map_or(0, |close| close + 1);
                }
                b'\n' if !self.bytes[self.at..at].trim_ascii_end().ends_with(b"=") => {
                    let next = rest.trim_ascii_start();
                    if next.starts_with(b"--") || Keyword::find(word_at(next).0).starts_statement()
                    {
                        break;
                    }
                    at += rest.len() - next.len();
                }
                _ => {}
            }
            at += 1;
        }
        at.min(self.bytes.len())
    }

    /// The end of a directive of Oracle's conditional compilation. The code of every branch is read.
    pub(super) fn directive_end(&self) -> Option<usize> {
        let word = word_at(&self.rest()[1..]).0.to_ascii_uppercase();
        let end = self.at + 1 + word.len();
        let through = |mark: &[u8]| {
            let mut ahead = self.bytes[end..].windows(mark.len()).take(1000);
            Some(end + ahead.position(|it| it.eq_ignore_ascii_case(mark))? + mark.len())
        };
        match &word[..] {
            _ if self.bytes.get(end) == Some(&b'$') => None,
            b"IF" | b"ELSIF" => through(b"$THEN"),
            b"ERROR" => through(b"$END"),
            b"ELSE" | b"END" if !self.rules.any_vendor || self.starts_line => Some(end),
            _ => None,
        }
    }

    /// The end of a command's line. SQL*Plus goes on after a `-`, and BTEQ runs SQL after a THEN.
    fn command_end(&mut self) -> usize {
        let is_bteq = self.peek(0) == b'.';
        loop {
            let (start, end) = (self.at, self.line_end());
            let line = self.bytes[start..end].trim_ascii_end();
            let then = line.windows(6).position(|it| it.trim_ascii().eq_ignore_ascii_case(b"then"));
            if let Some(then) = then.filter(|_| is_bteq)
                && Keyword::find(word_at(line[then + 6..].trim_ascii_start()).0).starts_statement()
            {
                return start + then + 5;
            } else if !(self.rules.sqlplus && line.ends_with(b" -")) || end == self.bytes.len() {
                return end;
            }
            self.at = end + 1 + usize::from(self.bytes[end..].starts_with(b"\r\n"));
        }
    }

    /// SQL*Plus's EXEC ends with its line, unless that ends in `-`.
    pub(super) fn end_exec_line(&mut self) {
        let is_exec = self.tokens.get(self.statement).is_some_and(|it| it.keyword == Keyword::EXEC);
        if !is_exec || !self.rules.sqlplus || self.rules.any_vendor {
            return;
        }
        if self.previous() == Kind::Minus {
            self.tokens.pop();
        } else if self.open_brackets.is_empty() {
            self.push(Kind::Semicolon, self.at);
        }
    }

    /// A psql backslash command. `\copy` moves data, so it is read as the COPY that it is.
    pub(super) fn psql_command(&mut self) -> Option<Kind> {
        let name = word_at(&self.rest()[1..]).0;
        if name.eq_ignore_ascii_case(b"copy") {
            return self.take(1, Kind::Semicolon);
        }
        self.at = self.line_end();
        Some(if self.statement == self.tokens.len() { Kind::Command } else { Kind::Semicolon })
    }

    /// Whether the `GO` just read is the batch separator. If so, its count is read too.
    pub(super) fn ends_batch(&mut self) -> bool {
        let after_name_mark = self.tokens.last().is_some_and(|token| {
            token.kind == Kind::Comma
                || (token.keyword.is_reserved() && token.keyword != Keyword::END)
        });
        let tail = self.rest().iter().take_while(|it| b" \t;0123456789".contains(it)).count();
        let alone = matches!(self.rest()[tail..], [] | [b'\n' | b'\r', ..] | [b'-', b'-', ..]);
        let ends = match self.rules.transact {
            true => alone && (self.starts_line || !after_name_mark),
            false => alone && self.starts_line && self.rules.any_vendor && !after_name_mark,
        };
        self.at += if ends { tail } else { 0 };
        ends
    }

    /// Whether this `/` runs the statement before it, rather than divides.
    pub(super) fn is_lone_slash(&self) -> bool {
        let rest = &self.rest()[1..];
        let next = rest.trim_ascii_start();
        let ends_line = next.is_empty() || rest[..rest.len() - next.len()].contains(&b'\n');
        let after_statement = matches!(self.previous(), Kind::Semicolon | Kind::Command);
        let before_statement = || {
            next.is_empty()
                || next.starts_with(b"--")
                || next.starts_with(b"/*")
                || (self.rules.sqlplus
                    && is_one_of(
                        word_at(next).0,
                        &[SQLPLUS, SQLPLUS_WITHOUT_SEMICOLON, &["exit"]].concat(),
                    ))
                || Keyword::find(word_at(next).0).starts_statement()
        };
        after_statement
            || (self.starts_line
                && ends_line
                && before_statement()
                && self.open_brackets.is_empty())
    }

    /// Skips the rows that follow `COPY ... FROM STDIN;`.
    pub(super) fn skip_copy_data(&mut self) {
        let statement = &self.tokens[self.statement..];
        let has_rows = statement[0].keyword == Keyword::COPY
            && statement.iter().any(|token| token.keyword == Keyword::STDIN);
        if has_rows && let Some(end) = self.find(self.at, b"\n\\.") {
            self.comment(end);
        }
    }
}

fn is_one_of(word: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word))
}

/// The word that `text` starts with, and what follows it past any spaces.
fn word_at(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().take_while(|it| is_name_byte(**it)).count());
    (word, &rest[rest.iter().take_while(|it| matches!(it, b' ' | b'\t')).count()..])
}
