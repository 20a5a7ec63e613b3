//! `readers inflate FILE` only unpacks a workbook, and `readers calamine FILE` reads its values and formulas.

use std::error::Error;
use std::io::{self, Cursor};

use calamine::{Reader, Xlsx};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [reader, path] = &arguments[..] else {
        return Err("give inflate or calamine, and a file".into());
    };
    let file = Cursor::new(std::fs::read(path)?);
    let mut seen = 0;
    if reader == "inflate" {
        let mut zip = zip::ZipArchive::new(file)?;
        for index in 0..zip.len() {
            let mut part = io::BufReader::with_capacity(1 << 17, zip.by_index(index)?);
            seen += io::copy(&mut part, &mut io::sink())? as usize;
        }
    } else {
        let mut book = Xlsx::new(file)?;
        for sheet in book.sheet_names() {
            seen += book.worksheet_range(&sheet)?.used_cells().count();
            seen += book.worksheet_formula(&sheet)?.used_cells().count();
        }
    }
    println!("{seen}");
    Ok(())
}
