//! The words of a model, in English, German, French, Spanish, Portuguese, Italian, Dutch and Chinese.
//! They only add to what its structure shows, so a model in another language is still read.

/// Terms are parted by commas. One that ends in `*` stands for every word that starts so.
pub(crate) struct Terms(&'static str);

impl Terms {
    pub fn are_in(&self, text: &str) -> bool {
        let words = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty());
        let words = format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase());
        self.0.split(", ").any(|term| {
            let (stem, may_go_on) = term
                .strip_suffix('*')
                .map_or((term, false), |it| (it, true));
            // Chinese has no spaces between its words.
            let is_chinese = stem.starts_with(|c: char| c >= '\u{4e00}');
            words.match_indices(stem).any(|(start, _)| {
                let ends = may_go_on || words[start + stem.len()..].starts_with(' ');
                is_chinese || (words[..start].ends_with(' ') && ends)
            })
        })
    }
}

/// These head a column that stands beside the names of the rows.
pub(crate) const ASIDES: Terms = Terms(
    "unit, units, uom, note, notes, comment*, source, remark*, ref, basis, einheit, anmerkung*, \
    quelle, unité, unidad, unidade, fonte, fuente, 单位, 备注",
);

/// These head the inputs, or name their sheet.
pub(crate) const INPUTS: Terms = Terms(
    "input*, assumption*, parameter*, params, driver*, setting*, setup, annahme*, eingabe*, \
    prämisse*, hypothèse*, paramètre*, supuesto*, parámetro*, premissa*, parâmetro*, entrada*, \
    ipotesi, parametri, aanname*, invoer, 假设, 输入, 参数",
);

/// These label a number that only converts a unit.
pub(crate) const UNIT_FACTORS: Terms = Terms(
    "conversion*, convert*, multiplier, scale, scaling, unit, units, thousand*, million*, billion*, \
    months in, months per, days in, days per, hours in, hours per, weeks in, weeks per, \
    umrechnung*, conversão, conversión, 换算",
);

/// These head the outputs, or name their sheet.
pub(crate) const RESULTS: Terms = Terms(
    "summary, output*, result*, dashboard, overview, kpi*, ergebnis*, übersicht, zusammenfassung, \
    synthèse, résultat*, resumen, resumo, sintesi, riepilogo, samenvatting, 汇总, 结果, 摘要",
);

/// These label a step on the way, which is no output.
pub(crate) const WORKINGS: Terms = Terms(
    "check*, test, error, opening, beginning, less, add, plus, subtotal, liabilit*, current assets, \
    non current, anfangs*, zwischensumme, verbindlichkeiten, inicial, passivo, pasivo, 期初, 小计, 负债",
);

/// These label what a whole model is built to find.
pub(crate) const VALUATIONS: Terms = Terms(
    "share price, price per share, value per share, target price, npv, net present value, irr, \
    internal rate of return, enterprise value, equity value, intrinsic value, valuation, kapitalwert, \
    unternehmenswert, interner zinsfuß, van, tri, tir, vpl, valor presente, valor da empresa, 净现值, \
    内部收益率, 企业价值, 股权价值, 每股价值, 目标价",
);

/// These label the last line of a statement.
pub(crate) const BOTTOM_LINES: Terms = Terms(
    "net income, net profit, net earnings, profit after tax, pat, net result, net loss, eps, \
    earnings per share, closing cash, ending cash, cash at the end, cash at end, grand total, total \
    due, amount due, balance due, payback, lcoe, dscr, jahresüberschuss, jahresergebnis, \
    nettogewinn, endbestand, gesamtbetrag, résultat net, beneficio neto, utilidad neta, resultado \
    neto, saldo final, lucro líquido, resultado líquido, total geral, utile netto, nettowinst, 净利润, \
    每股收益, 期末现金, 总计",
);

/// These label a figure that people quote.
pub(crate) const FIGURES: Terms = Terms(
    "ebitda, ebit, profit, free cash flow, free cashflow, net cash flow, net cashflow, net margin, \
    payment, premium, balance, total cost, surplus, result, gewinn, ergebnis, saldo, bénéfice, \
    beneficio, lucro, resultado, utile, winst, 利润, 余额",
);

/// These label a total.
pub(crate) const TOTALS: Terms = Terms("total*, sum, gesamt*, summe, soma, suma, totaal, 合计");

/// These label a check.
pub(crate) const CHECKS: Terms = Terms(
    "check*, chk*, reconcil*, imbalance*, unbalanced*, balanced*, balances*, integrity*, sanity*, \
    kontroll*, prüfung, probe, abstimmung, contrôle, vérification, comprobación, cuadre, \
    verificação, conferência, controllo, controle, 检查, 校验, 核对",
);

/// These label a check that is `TRUE` or `FALSE`. A number under them is more often an amount.
pub(crate) const TESTS: Terms = Terms("balance*, test*, valid*, match*, agree*");

/// Under these, `TRUE` is the alarm.
pub(crate) const ALARMS: Terms =
    Terms("error*, alert*, fail*, warning*, fehler*, erreur*, erro, 错误");

/// A check that passes says one of these, and no more.
pub(crate) const PASSES: Terms = Terms(
    "ok, okay, pass, passed, balanced, balances, correct, valid, richtig, stimmt, correcto, correto, \
    正确, 平衡",
);

/// A check that fails says one of these.
pub(crate) const FAILURES: Terms = Terms(
    "err*, fail*, not*, check*, unbalanced*, imbalance*, wrong*, invalid*, fehler*, falsch, 错误, 不平",
);

/// Whether a text is such as `%`, `USD m`, `(€000)`, `Years` or `TWh/yr`.
pub(crate) fn is_unit(text: &str) -> bool {
    const NAMES: Terms = Terms(
        "years, months, days, hours, units, usd, eur, gbp, chf, brl, cny, rmb, mm, bn, mio, pa",
    );
    let is_short = text.chars().count() <= 8;
    let has_sign = text.contains(['%', '$', '€', '£', '¥', '/']) || text.starts_with(['(', '[']);
    let longest_word = text
        .split(|c: char| !c.is_alphabetic())
        .map(|it| it.chars().count())
        .max();
    is_short && ((has_sign && longest_word <= Some(4)) || NAMES.are_in(text))
}
