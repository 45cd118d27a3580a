//! Edge lists: two names a line, perhaps under a header row, a bare `n m` or Matrix Market's sizes.
//!
//! What the first line is, and whether a line that starts with `c` is a comment, depends on all the
//! other lines. So those are read first.

use super::{
    GraphFile, GraphFormat, LINES_PER_LOOK, cut_short,
    edge_lines::{EdgeLines, IF_ALL_ARE_EDGES, Line, is_number},
    preamble::{Banner, Preamble, is_comment, named_ends},
};
use crate::{
    formats::{Source, records::likeliest_separator, text::lines},
    model::{Control, Result},
};

fn starts_with_c(line: &str) -> bool {
    line.strip_prefix('c').is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
}

/// Tabs count as spaces, unless they stand between names that may hold spaces.
fn separator<'t>(rows: impl Iterator<Item = &'t str> + Clone) -> u8 {
    let has_plain = rows.clone().any(|line| !starts_with_c(line));
    let rows = rows.filter(|line| starts_with_c(line) != has_plain);
    let starts_with_numbers = |line: &str| {
        line.split_ascii_whitespace().take(2).filter(|word| word.parse::<f64>().is_ok()).count() == 2
    };
    let without_attributes = rows.clone().map(|line| line.split_once(" {").map_or(line, |(ends, _)| ends));
    if rows.take(2).any(starts_with_numbers) { b' ' } else { likeliest_separator(without_attributes) }
}

/// Reads an edge list; `format` is what the user said of it.
pub fn read(
    source: &Source,
    text: &str,
    format: Option<GraphFormat>,
    control: &Control,
) -> Result<GraphFile> {
    let preamble = Preamble::of(source, text)?;
    let rows = lines(text).filter(|(_, line)| !line.bytes().all(|byte| b",;".contains(&byte)));
    let separator = separator(rows.clone().map(|(_, line)| line).filter(|line| !is_comment(line)));
    let mut list = EdgeLines::new(source, separator, format == Some(GraphFormat::Edges));
    let (mut first, mut has_header, mut with_c, mut hashtag) = (None, false, Vec::new(), None);
    for (count, (line, text)) in rows.enumerate() {
        if count % LINES_PER_LOOK == 0 {
            control.proceed()?;
        }
        if is_comment(text) {
            let may_be_name = first.is_some() && text[1..].starts_with(char::is_alphabetic);
            hashtag = hashtag.or(may_be_name.then_some(line));
        } else if starts_with_c(text) {
            with_c.push((line, text));
        } else if first.is_some() {
            list.add((line, text))?;
        } else {
            first = Some((line, text));
            list.split((line, text))?;
            if let Some(ends) = named_ends(&list.record) {
                (list.ends, list.shape, has_header) = (ends, Some((line, list.record.width())), true);
            }
        }
    }
    list.notes.extend(hashtag.map(|line| format!("line {line} was taken as a comment, not as an edge")));
    let numbers = |(_, text): Line| -> Option<Vec<u64>> {
        let words = text.split([' ', '\t', separator.into()]).filter(|word| !word.is_empty());
        words.take(4).map(|word| word.parse().ok()).collect()
    };
    let sizes = first.and_then(numbers).unwrap_or_default();
    let among_numbers = list.largest_number().is_some() || (list.edges.is_empty() && !sizes.is_empty());
    for line in with_c {
        add_unless_comment(&mut list, line, among_numbers)?;
    }

    let fault = |message: String| source.fault(first.map(|(line, _)| line), message);
    match (preamble.banner, format, &sizes[..]) {
        (Some(Banner::MatrixMarket), _, &[rows, columns, entries]) if rows == columns => {
            return list.counted(rows, entries).map_err(fault);
        }
        (Some(Banner::MatrixMarket), ..) => {
            return Err(fault("expected the sizes of a square matrix".into()));
        }
        (_, Some(GraphFormat::CountedEdges), &[vertices, edges]) => {
            return list.counted(vertices, edges).map_err(fault);
        }
        (_, Some(GraphFormat::CountedEdges), _) => {
            return Err(fault("expected a header such as \"10 15\"".into()));
        }
        (None, None, &[vertices, edges]) if may_be_counts(&list, vertices, edges) => {
            let cure = "add --format counted-edges if it is a header, or --format edges if it is an edge";
            return Err(fault(format!("this line may count the vertices and edges, or be an edge; {cure}")));
        }
        _ => {}
    }
    if let Some(first) = first {
        has_header = add_unless_header(&mut list, first, has_header)?;
    }
    if !list.stated {
        refuse_unlikely(&list, preamble, has_header)?;
    }
    list.named()
}

/// Adds a line that starts with `c` if it fits among the other edges.
fn add_unless_comment<'t>(list: &mut EdgeLines<'t>, line: Line<'t>, among_numbers: bool) -> Result<()> {
    if list.split(line).is_err() || !list.is_edge() || (among_numbers && !is_number(list.record.cell(1))) {
        return Ok(());
    }
    if among_numbers && !list.stated {
        let cure = "start a comment with #, or add --format edges if c is a vertex";
        return Err(list.source.fault(line.0, format!("this may be a comment or an edge; {cure}")));
    }
    if line.0 == 1 && !list.stated {
        list.notes.push("line 1 was taken as an edge, not as a comment".into());
    }
    list.add(line)
}

/// Whether the edges fit under a header of these two numbers, or would but for a miscount: they use the
/// numbers up to the first, and the second lies well past them.
fn may_be_counts(list: &EdgeLines, vertices: u64, edges: u64) -> bool {
    let fills = list.largest_number().is_some_and(|largest| largest == vertices || largest + 1 == vertices);
    let miscounted = fills && list.edges.len() >= 3 && edges > vertices + 1;
    miscounted || (edges <= list.edges.len() as u64 && list.counted(vertices, edges).is_ok())
}

/// Adds the first line unless it is a header row, and says whether it is one.
fn add_unless_header<'t>(list: &mut EdgeLines<'t>, line: Line<'t>, has_usual_names: bool) -> Result<bool> {
    list.split(line)?;
    let (recurs, among_numbers) = (list.recurs(), list.largest_number().is_some());
    let holds_number = list.ends.iter().any(|&at| is_number(list.record.cell(at)));
    let is_header = match (has_usual_names, recurs) {
        (true, false) => Some(true),
        (true, true) => list.stated.then_some(false),
        _ if list.stated || recurs || holds_number || list.edges.is_empty() => Some(false),
        _ if list.record.used_width() < 2 || list.record.cell(0).is_empty() => None,
        _ if among_numbers || list.separator == b' ' => {
            let (taken, other) =
                if among_numbers { ("a header", "an edge") } else { ("an edge", "a header") };
            list.notes.push(format!("line {} was taken as {taken}, not as {other}", line.0));
            Some(among_numbers)
        }
        _ => None,
    };
    let cure = "start it with # if it is a header, or add --format edges if it is an edge";
    match is_header {
        Some(true) => Ok(true),
        Some(false) => list.add(line).map(|()| false),
        None => Err(list.source.fault(line.0, format!("this line may be a header or an edge; {cure}"))),
    }
}

/// Refuses a file that is empty, cut short, or more likely a matrix or adjacency lists.
fn refuse_unlikely(list: &EdgeLines, preamble: Preamble, has_header: bool) -> Result<()> {
    let listed = list.edges.len() as u64;
    // Some files count each edge in both directions and list it once.
    if let Some((line, promised)) = preamble.promise.filter(|&(_, promised)| promised != 2 * listed)
        && let Some(message) = cut_short(promised, listed, listed)
    {
        return Err(list.source.fault(line, format!("{message} (if it is whole, add --format edges)")));
    }
    let Some((line, width)) = list.shape else {
        return Err(list.source.fault(None, "the file holds no graph; one with no edges is \"p td 1 0\""));
    };
    let is_matrix = width == 3 && listed == 3 && list.largest_number().is_some_and(|largest| largest <= 1);
    if preamble.banner.is_none() && !has_header && (width > 3 || is_matrix) {
        let doubt = format!("{width} cells a line suggest a matrix or adjacency lists, which are not read");
        return Err(list.source.fault(line, format!("{doubt}; {IF_ALL_ARE_EDGES}")));
    }
    Ok(())
}
