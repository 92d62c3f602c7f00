//! A batch of rows, written straight in the form that an engine's bulk path takes.

use crate::{Dialect, Param};

/// The signature of PostgreSQL's binary COPY, with no flags and no header extension.
pub(crate) const COPY_HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
pub(crate) const COPY_TRAILER: &[u8] = &(-1i16).to_be_bytes();

#[derive(Debug)]
pub enum Rows<'a> {
    /// Tuples of a binary COPY, which spares the server all parsing.
    Copy(&'a mut Vec<u8>),
    /// A statement that ends in VALUES. Each row is followed by a comma.
    Insert(Dialect, &'a mut String),
}

impl Rows<'_> {
    /// Takes a value for every column, in the table's order.
    pub fn push(&mut self, row: &[Param<'_>]) {
        match self {
            Self::Copy(bytes) => {
                bytes.extend((row.len() as i16).to_be_bytes());
                let mut field = |value: &[u8]| {
                    bytes.extend((value.len() as i32).to_be_bytes());
                    bytes.extend_from_slice(value);
                };
                for value in row {
                    match value {
                        Param::Integer(value) => field(
                            &i32::try_from(*value)
                                .expect("every integer column has 32 bits")
                                .to_be_bytes(),
                        ),
                        Param::Text(text) => field(text.as_bytes()),
                    }
                }
            }
            Self::Insert(dialect, sql) => {
                for (index, value) in row.iter().enumerate() {
                    sql.push(if index == 0 { '(' } else { ',' });
                    value.push_to(sql, *dialect);
                }
                sql.push_str("),");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: [Param<'_>; 2] = [Param::Integer(258), Param::Text("',\t")];

    #[test]
    fn separators_inside_a_value_stay_inside_it() {
        let (mut bytes, mut sql) = (Vec::new(), String::new());
        Rows::Copy(&mut bytes).push(&ROW);
        Rows::Insert(Dialect::Sqlite, &mut sql).push(&ROW);
        assert_eq!(bytes, b"\0\x02\0\0\0\x04\0\0\x01\x02\0\0\0\x03',\t");
        assert_eq!(sql, "(258,''',\t'),");
    }
}
