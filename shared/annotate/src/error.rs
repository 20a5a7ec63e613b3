//! Why there is no report.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    List(#[from] rust_xlsxwriter::XlsxError),
    #[error(transparent)]
    Read(#[from] xldiff_workbook::ReadError),
    #[error(transparent)]
    Write(#[from] xldiff_writer::WriteError),
}
