//! Builds the syntax tree from tokens, with Excel's precedence of operators.

use std::borrow::Cow;

use crate::{Call, ERRORS, Expr, Formula, Function, MAX_DEPTH, Operator, RightOperand, Unary};
use crate::{Token, TokenKind, tokenize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("the formula has an unexpected {0:?}")]
    Unexpected(String),
    #[error("the formula ends too early")]
    Unfinished,
    #[error("the formula is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

type Parsed<'a> = Result<Expr<'a>, SyntaxError>;

/// From the loosest to the tightest. A sign binds tighter than `^`, so `-2^2` is 4.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Any,
    Union,
    Comparison,
    Concatenation,
    Sum,
    Product,
    Power,
    Sign,
    Intersection,
    Range,
}

/// How many of `%`, `#` and further lists of arguments may follow one operand.
const MAX_SUFFIXES: usize = 8;

impl<'a> Expr<'a> {
    /// Reads a formula as Excel shows it, without its `=`.
    pub fn parse(text: &'a str) -> Parsed<'a> {
        Parser::run(tokenize(text).collect())
    }

    fn is_deeper_than(&self, depth: usize) -> bool {
        let mut is_deeper = depth == 0;
        self.for_each_child(|child| is_deeper = is_deeper || child.is_deeper_than(depth - 1));
        is_deeper
    }
}

impl Formula {
    /// The syntax tree. Its areas are as if the formula stood in A1: see [`crate::Area::placed_at`].
    pub fn tree(&self) -> Parsed<'_> {
        let mut tokens = Vec::with_capacity(4 * self.references().len() + 4);
        for reference in self.references() {
            tokens.extend(tokenize(reference.before));
            if !reference.prefix.is_empty() {
                let (kind, text) = (TokenKind::Prefix, reference.prefix);
                tokens.push(Token { kind, text });
            }
            let (kind, text) = (TokenKind::Area(reference.area), "reference");
            tokens.push(Token { kind, text });
        }
        tokens.extend(tokenize(self.tail()));
        Parser::run(tokens)
    }
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    /// The names that the enclosing calls of `LET` and `LAMBDA` have declared.
    locals: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn run(tokens: Vec<Token<'a>>) -> Parsed<'a> {
        let mut parser = Self {
            tokens,
            at: 0,
            depth: 0,
            locals: Vec::new(),
        };
        let tree = parser.expression(Precedence::Any)?;
        if parser.peek().is_some() {
            return Err(parser.unexpected());
        }
        if parser.tokens.len() >= MAX_DEPTH && tree.is_deeper_than(MAX_DEPTH) {
            return Err(SyntaxError::TooDeep);
        }
        Ok(tree)
    }

    /// The tokens to come, without spaces.
    fn coming(&self) -> impl Iterator<Item = Token<'a>> {
        let tokens = self.tokens[self.at..].iter().copied();
        tokens.filter(|token| token.kind != TokenKind::Space)
    }

    fn peek(&self) -> Option<Token<'a>> {
        self.coming().next()
    }

    fn take(&mut self) -> Result<Token<'a>, SyntaxError> {
        loop {
            let token = *self.tokens.get(self.at).ok_or(SyntaxError::Unfinished)?;
            self.at += 1;
            if token.kind != TokenKind::Space {
                return Ok(token);
            }
        }
    }

    fn take_if(&mut self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.text == text) && self.take().is_ok()
    }

    /// Takes the very next token, with no space before it.
    fn take_adjoining(&mut self, is_wanted: impl Fn(&Token<'a>) -> bool) -> Option<Token<'a>> {
        let token = self.tokens.get(self.at).copied().filter(is_wanted)?;
        self.at += 1;
        Some(token)
    }

    fn expect(&mut self, text: &str) -> Result<(), SyntaxError> {
        match self.take_if(text) {
            true => Ok(()),
            false => Err(self.unexpected()),
        }
    }

    fn unexpected(&self) -> SyntaxError {
        self.peek().map_or(SyntaxError::Unfinished, unexpected)
    }

    /// An expression whose operators all bind tighter than `outer`.
    fn expression(&mut self, outer: Precedence) -> Parsed<'a> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        let mut left = self.operand()?;
        for _ in 0..MAX_SUFFIXES {
            while let Some(level) = self.operator().map(precedence).filter(|it| *it > outer) {
                left = self.operation(left, level)?;
            }
            if outer >= Precedence::Sign || !self.take_if("%") {
                break;
            }
            left = Expr::Unary(Unary::Percent, Box::new(left));
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operation(&mut self, first: Expr<'a>, level: Precedence) -> Parsed<'a> {
        let mut rest = Vec::with_capacity(1);
        while let Some(operator) = self.operator().filter(|it| precedence(*it) == level) {
            if operator != Operator::Intersect {
                self.take()?;
            }
            let operand = self.expression(level)?;
            rest.push(RightOperand { operator, operand });
        }
        let first = Box::new(first);
        Ok(Expr::Operation { first, rest })
    }

    /// The binary operator that comes next. A space between two operands is one.
    fn operator(&self) -> Option<Operator> {
        let token = self.peek()?;
        Some(match token.text {
            "=" => Operator::Equal,
            "<>" => Operator::NotEqual,
            "<" => Operator::Less,
            "<=" => Operator::LessOrEqual,
            ">" => Operator::Greater,
            ">=" => Operator::GreaterOrEqual,
            "&" => Operator::Concatenate,
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            "^" => Operator::Power,
            "," => Operator::Union,
            ":" => Operator::Range,
            _ if self.tokens[self.at].kind == TokenKind::Space && may_start_reference(token) => {
                Operator::Intersect
            }
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<'a> {
        let token = self.take()?;
        let mut operand = match (token.kind, token.text) {
            (_, "+") => return self.signed(Unary::Plus),
            (_, "-") => return self.signed(Unary::Minus),
            (_, "@") => return self.signed(Unary::Single),
            (_, "{") => return self.array(),
            (TokenKind::Number | TokenKind::Text, _) => return constant(token),
            (_, "(") => {
                let inner = self.expression(Precedence::Any)?;
                self.expect(")")?;
                Expr::Parentheses(Box::new(inner))
            }
            (TokenKind::Prefix, prefix) => {
                let qualified = self.take()?;
                self.reference(prefix, qualified)?
            }
            _ => self.reference("", token)?,
        };
        for _ in 0..MAX_SUFFIXES {
            operand = match self.take_adjoining(|token| matches!(token.text, "#" | "(")) {
                Some(Token { text: "#", .. }) => Expr::Unary(Unary::Spill, Box::new(operand)),
                Some(_) => Expr::Apply {
                    callee: Box::new(operand),
                    arguments: self.arguments("")?,
                },
                None => break,
            };
        }
        Ok(operand)
    }

    fn signed(&mut self, sign: Unary) -> Parsed<'a> {
        let operand = self.expression(Precedence::Sign)?;
        Ok(Expr::Unary(sign, Box::new(operand)))
    }

    /// Whatever a prefix can qualify.
    fn reference(&mut self, prefix: &'a str, token: Token<'a>) -> Parsed<'a> {
        let name = token.text;
        Ok(match token.kind {
            TokenKind::Area(area) => Expr::Area { prefix, area },
            TokenKind::Error if name.eq_ignore_ascii_case("#REF!") => {
                // A deleted table leaves its columns behind: `#REF![Qty]`.
                self.take_adjoining(|next| next.kind == TokenKind::Specifier);
                Expr::Deleted { prefix }
            }
            TokenKind::Error => constant(token)?,
            TokenKind::Specifier => Expr::Table {
                prefix,
                table: "",
                specifier: name,
            },
            TokenKind::Function => match self.function(prefix, name) {
                Some(function) => {
                    self.expect("(")?;
                    let arguments = self.arguments(function.name)?;
                    Expr::Call(Call {
                        function,
                        arguments,
                    })
                }
                None => self.name(prefix, name),
            },
            TokenKind::Name => match self.take_adjoining(|it| it.kind == TokenKind::Specifier) {
                Some(specifier) => Expr::Table {
                    prefix,
                    table: name,
                    specifier: specifier.text,
                },
                None => boolean(name).unwrap_or_else(|| self.name(prefix, name)),
            },
            _ => return Err(unexpected(token)),
        })
    }

    /// Excel shows its own functions in capitals, so `rate(1)` can call a local and `RATE(1)` cannot.
    fn function(&self, prefix: &str, name: &str) -> Option<&'static Function> {
        let function = Function::named(name).filter(|_| prefix.is_empty())?;
        (function.name == name || !self.is_local(name)).then_some(function)
    }

    fn is_local(&self, name: &str) -> bool {
        self.locals.iter().any(|local| is_same_name(local, name))
    }

    fn name(&self, prefix: &'a str, name: &'a str) -> Expr<'a> {
        match prefix.is_empty() && self.is_local(name) {
            true => Expr::Local(name),
            false => Expr::Name { prefix, name },
        }
    }

    /// The arguments of a call, after its opening bracket.
    fn arguments(&mut self, function: &str) -> Result<Vec<Expr<'a>>, SyntaxError> {
        let mut arguments = Vec::new();
        if self.take_if(")") {
            return Ok(arguments);
        }
        let outer_locals = self.locals.len();
        loop {
            let may_declare = match function {
                "LET" => arguments.len().is_multiple_of(2),
                "LAMBDA" => true,
                _ => false,
            };
            let declared = may_declare.then(|| self.declaration()).flatten();
            arguments.push(match declared {
                Some(local) => local,
                None if self.peek().is_some_and(|it| matches!(it.text, "," | ")")) => Expr::Missing,
                None => self.expression(Precedence::Union)?,
            });
            // A name of `LET` is not yet known within its own value.
            match (function, &arguments[..]) {
                ("LAMBDA", [.., Expr::Local(name) | Expr::OptionalLocal(name)]) => {
                    self.locals.push(name)
                }
                ("LET", [.., Expr::Local(name), _]) if !may_declare => self.locals.push(name),
                _ => {}
            }
            if !self.take_if(",") {
                break;
            }
        }
        self.locals.truncate(outer_locals);
        self.expect(")")?;
        Ok(arguments)
    }

    /// A name that is a whole argument, and not the last one.
    fn declaration(&mut self) -> Option<Expr<'a>> {
        let token = self.peek()?;
        self.coming().nth(1).filter(|next| next.text == ",")?;
        let local = match token.kind {
            TokenKind::Name => Expr::Local(token.text),
            TokenKind::Specifier => Expr::OptionalLocal(token.text.trim_matches(['[', ']'])),
            _ => return None,
        };
        self.take().ok().map(|_| local)
    }

    fn array(&mut self) -> Parsed<'a> {
        let (mut rows, mut row): (Vec<Vec<_>>, _) = (Vec::new(), Vec::new());
        loop {
            let is_negative = self.take_if("-");
            row.push(match constant(self.take()?)? {
                Expr::Number(number) if is_negative => Expr::Number(-number),
                _ if is_negative => return Err(SyntaxError::Unexpected("-".to_owned())),
                other => other,
            });
            let end = self.take()?;
            let is_full = rows.first().is_none_or(|first| first.len() == row.len());
            match end.text {
                "," => {}
                ";" | "}" if is_full => rows.push(std::mem::take(&mut row)),
                _ => return Err(unexpected(end)),
            }
            if end.text == "}" {
                return Ok(Expr::Array(rows));
            }
        }
    }
}

/// Whether Excel takes two names for the same one.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let folded = |name| str::chars(name).flat_map(char::to_lowercase);
    folded(a).eq(folded(b))
}

fn precedence(operator: Operator) -> Precedence {
    match operator {
        Operator::Union => Precedence::Union,
        Operator::Concatenate => Precedence::Concatenation,
        Operator::Add | Operator::Subtract => Precedence::Sum,
        Operator::Multiply | Operator::Divide => Precedence::Product,
        Operator::Power => Precedence::Power,
        Operator::Intersect => Precedence::Intersection,
        Operator::Range => Precedence::Range,
        _ => Precedence::Comparison,
    }
}

fn may_start_reference(token: Token<'_>) -> bool {
    use TokenKind::{Area, Error, Function, Name, Prefix, Specifier};
    token.text == "("
        || matches!(
            token.kind,
            Area(_) | Prefix | Name | Function | Specifier | Error
        )
}

fn unexpected(token: Token<'_>) -> SyntaxError {
    SyntaxError::Unexpected(token.text.chars().take(40).collect())
}

fn boolean(name: &str) -> Option<Expr<'static>> {
    let is_true = name.eq_ignore_ascii_case("TRUE");
    (is_true || name.eq_ignore_ascii_case("FALSE")).then_some(Expr::Boolean(is_true))
}

fn constant(token: Token<'_>) -> Parsed<'_> {
    let text = token.text;
    let constant = match token.kind {
        TokenKind::Number => {
            let number = text.parse().ok();
            number.filter(|it: &f64| it.is_finite()).map(Expr::Number)
        }
        TokenKind::Text => unquoted(text).map(Expr::Text),
        TokenKind::Name => boolean(text),
        TokenKind::Error => {
            let mut errors = ERRORS.into_iter();
            let error = errors.find(|error| error.eq_ignore_ascii_case(text));
            error.map(Expr::Error)
        }
        _ => None,
    };
    constant.ok_or_else(|| unexpected(token))
}

/// `None` if the closing quote is missing.
fn unquoted(text: &str) -> Option<Cow<'_, str>> {
    let inner = text.strip_prefix('"')?.strip_suffix('"')?;
    match inner.matches('"').count() {
        0 => Some(Cow::Borrowed(inner)),
        quotes if quotes.is_multiple_of(2) => Some(Cow::Owned(inner.replace("\"\"", "\""))),
        _ => None,
    }
}
