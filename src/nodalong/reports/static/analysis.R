# Works out nodalong's statistics again from analysis.csv, with base R alone.
# Run `Rscript analysis.R`, or source it from its own folder. Every table is then in `results`.
# The last lines fit a mixed model to the same data, if lmerTest is installed.

plans <- list()

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script) && !sys.nframe()) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
trials <- read.csv(file.path(folder, "analysis.csv"), check.names = FALSE, encoding = "UTF-8",
                   colClasses = "character", na.strings = "")
# Text that a spreadsheet would take for a formula was saved with a quote in front.
unguarded <- function(text) sub("^'([-=+@])", "\\1", text)
trials[] <- lapply(trials, unguarded)
names(trials) <- unguarded(names(trials))

# Every combination of levels, with the last factor varying fastest.
grid <- function(factors) {
  if (!length(factors)) return(data.frame(row.names = 1))
  cells <- rev(expand.grid(rev(unname(factors)), stringsAsFactors = FALSE))
  setNames(cells, names(factors))
}
label <- function(cells) {
  if (ncol(cells)) do.call(paste, c(unname(cells), sep = ", ")) else rep("all", nrow(cells))
}
subsets <- function(names) {
  c(list(character()), do.call(c, lapply(seq_along(names), combn, x = names, simplify = FALSE)))
}
stacked <- function(rows) do.call(rbind, unname(rows))

# One mean for each person and cell. Anyone who lacks a cell is left out.
people <- function(rows, plan) {
  y <- as.numeric(rows[[plan$measure]])
  who <- factor(rows$participant, unique(rows$participant))
  cell <- factor(label(rows[names(plan$within)]), label(grid(plan$within)))
  group <- match(label(rows[names(plan$between)]), label(grid(plan$between)))
  values <- tapply(y, list(who, cell), mean, na.rm = TRUE)
  groups <- tapply(group[!is.na(y)], who[!is.na(y)], function(g) if (all(g == g[1])) g[1] else NA)
  whole <- complete.cases(values) & !is.na(groups)
  list(y = values[whole, , drop = FALSE], group = as.vector(groups[whole]),
       dropped = rownames(values)[!whole])
}
testable <- function(d, plan) {
  length(c(plan$between, plan$within)) > 0 &&
    all(tabulate(d$group, nrow(grid(plan$between))) >= 2) && sd(d$y) > 0
}

cell_means <- function(d, plan) {
  cells <- grid(c(plan$between, plan$within))
  cbind(cells, stacked(lapply(seq_len(nrow(cells)) - 1, function(i) {
    y <- d$y[d$group == i %/% ncol(d$y) + 1, i %% ncol(d$y) + 1]
    half <- if (length(y) > 1) qt(0.975, length(y) - 1) * sd(y) / sqrt(length(y)) else NA
    data.frame(n = length(y), mean = mean(y), sd = sd(y), ci_low = mean(y) - half, ci_high = mean(y) + half)
  })))
}

# Orthonormal contrasts for the factors that are tested, and constants for the others.
coding <- function(factors, tested) {
  Reduce(kronecker, lapply(names(factors), function(name) {
    k <- length(factors[[name]])
    if (name %in% tested) contr.poly(k) else matrix(1 / sqrt(k), k)
  }), matrix(1))
}
# The noncentralities under which a statistic is at the 97.5th and 2.5th percentiles.
shifts <- function(below, start, lowest) {
  suppressWarnings(sapply(c(0.975, 0.025), function(chance) {
    ends <- c(max(lowest, start - 10 - 4 * abs(start)), start + 40 + 16 * abs(start))
    if (below(ends[1]) <= chance) ends[1] else uniroot(function(x) below(x) - chance, ends, tol = 1e-10)$root
  }))
}

# Type III: each effect's sum of squares is what the sum-coded model loses without it.
anova_table <- function(d, plan) {
  across <- subsets(names(plan$between))
  columns <- lapply(across, function(tested) coding(plan$between, tested)[d$group, , drop = FALSE])
  left <- function(y, kept) if (length(kept)) as.matrix(lm.fit(do.call(cbind, kept), y)$residuals) else y
  total <- sum(left(d$y, columns)^2)
  stacked(lapply(subsets(names(plan$within)), function(inside) {
    y <- d$y %*% coding(plan$within, inside)
    error <- crossprod(left(y, columns))
    sse <- sum(diag(error))
    stacked(lapply(seq_along(across), function(i) {
      if (!length(c(across[[i]], inside)) || sse <= 1e-14 * total || sse <= 1e-24 * sum(d$y^2)) return(NULL)
      ss <- max(sum(left(y, columns[-i])^2) - sse, 0)
      df1 <- ncol(columns[[i]]) * ncol(y)
      df2 <- (nrow(y) - nrow(grid(plan$between))) * ncol(y)
      f <- ss / df1 / (sse / df2)
      e <- sse^2 / (ncol(y) * sum(error^2))
      ends <- if (f * df1 < 1e5) shifts(function(x) pf(f, df1 * e, df2 * e, x), f * df1 * e, 0) else c(NA, NA)
      data.frame(effect = paste(c(across[[i]], inside), collapse = ":"), F = f, df1 = df1, df2 = df2,
                 p = pf(f, df1, df2, lower.tail = FALSE), gg_epsilon = e,
                 p_gg = pf(f, df1 * e, df2 * e, lower.tail = FALSE), partial_eta2 = ss / (ss + sse),
                 partial_eta2_low = ends[1] / (ends[1] + df2 * e),
                 partial_eta2_high = ends[2] / (ends[2] + df2 * e), generalised_eta2 = ss / (ss + total))
    }))
  }))
}

# Weights for a plain mean over the cells that have the chosen levels.
weights_at <- function(factors, chosen) {
  cells <- grid(factors)
  fits <- rep(TRUE, nrow(cells))
  for (name in intersect(names(chosen), names(cells))) fits <- fits & cells[[name]] == chosen[[name]]
  fits / sum(fits)
}
holm <- function(rows) if (!is.null(rows)) cbind(rows, p_holm = p.adjust(rows$p, "holm"))

# Groups weigh alike, and their error is pooled. `simple` holds the other factors at each level.
contrast_table <- function(d, plan, name, simple) {
  factors <- c(plan$between, plan$within)
  others <- grid(if (simple) factors[names(factors) != name] else list())
  holm(stacked(lapply(seq_len(nrow(others)), function(i) {
    at <- as.list(others[i, , drop = FALSE])
    stacked(combn(factors[[name]], 2, simplify = FALSE, function(pair) {
      w <- lapply(plan[c("between", "within")], function(side) {
        ends <- lapply(pair, function(level) weights_at(side, c(at, setNames(level, name))))
        if (name %in% names(side)) ends[[1]] - ends[[2]] else ends[[1]]
      })
      y <- as.vector(d$y %*% w$within)
      df <- length(y) - length(w$between)
      se <- sqrt(sum((y - ave(y, d$group))^2) / df * sum(w$between^2 / tabulate(d$group)))
      if (se <= 1e-12 * max(abs(d$y))) return(NULL)
      estimate <- sum(w$between * tapply(y, d$group, mean))
      data.frame(factor = name, at = paste(at, collapse = ", "), contrast = paste(pair, collapse = " - "),
                 estimate = estimate, se = se, df = df, t = estimate / se,
                 ci_low = estimate - qt(0.975, df) * se, ci_high = estimate + qt(0.975, df) * se,
                 p = 2 * pt(-abs(estimate / se), df))
    }))
  })))
}

# Each person's mean at one level, whatever the other factors are.
at_level <- function(d, plan, name, level) {
  y <- as.vector(d$y %*% weights_at(plan$within, setNames(level, name)))
  y[weights_at(plan$between, setNames(level, name))[d$group] > 0]
}
pair_table <- function(d, plan, name) {
  paired <- name %in% names(plan$within)
  holm(stacked(combn(c(plan$between, plan$within)[[name]], 2, simplify = FALSE, function(pair) {
    a <- at_level(d, plan, name, pair[1])
    b <- at_level(d, plan, name, pair[2])
    if ((if (paired) sd(a - b) else sd(a) + sd(b)) <= 1e-12 * max(abs(d$y))) return(NULL)
    test <- t.test(a, b, paired = paired)
    pooled <- t.test(a, b, paired = paired, var.equal = TRUE)
    t <- unname(pooled$statistic)
    df <- unname(pooled$parameter)
    unit <- sqrt(1 / length(a) + if (paired) 0 else 1 / length(b)) *
      if (df > 1) exp(lgamma(df / 2) - lgamma((df - 1) / 2)) / sqrt(df / 2) else NA
    g <- unit * c(t, if (abs(t) < 37) shifts(function(x) pt(t, df, x), t, -Inf) else c(NA, NA))
    ranks <- if (paired) wilcox.test(round(a - b, 9), exact = FALSE) else
      wilcox.test(round(a, 9), round(b, 9), exact = FALSE)
    data.frame(factor = name, contrast = paste(pair, collapse = " - "), t = unname(test$statistic),
               df = unname(test$parameter), p = test$p.value, hedges_g = g[1], g_low = g[2], g_high = g[3],
               rank_statistic = unname(ranks$statistic), rank_p = ranks$p.value)
  })))
}
rank_table <- function(d, plan, name) {
  levels <- lapply(c(plan$between, plan$within)[[name]], function(l) round(at_level(d, plan, name, l), 9))
  if (length(levels) < 3) return(NULL)
  test <- if (name %in% names(plan$within)) friedman.test(do.call(cbind, levels)) else kruskal.test(levels)
  data.frame(effect = name, chi2 = unname(test$statistic), df = unname(test$parameter), p = test$p.value)
}

# The same ANOVA with one more factor: the condition that came first, or the block.
order_table <- function(plan) {
  if (!plan$ordered || !length(plan$within)) return(NULL)
  rows <- trials
  cell <- label(rows[names(plan$within)])
  rows[["first condition"]] <- ave(cell, rows$participant, FUN = function(x) x[1])
  rows[["block number"]] <- ave(cell, rows$participant, cell, FUN = seq_along)
  stacked(Map(function(name, side) {
    plan[[side]][[name]] <- unique(rows[[name]])
    if (!length(plan[[side]][[name]]) %in% 2:12 || !testable(d <- people(rows, plan), plan)) return(NULL)
    table <- anova_table(d, plan)
    table[grepl(name, table$effect, fixed = TRUE), ]
  }, c("first condition", "block number"), c("between", "within")))
}

cronbach <- function(d, plan) {
  if (length(plan$items) < 2) return(NULL)
  rows <- trials[trials$participant %in% rownames(d$y) & !(plan$once & duplicated(trials$participant)), ]
  x <- na.omit(do.call(cbind, lapply(plan$items, function(item) {
    as.numeric(rows[[item]]) * if (item %in% plan$reversed) -1 else 1
  })))
  if (nrow(x) < 3) return(NULL)
  data.frame(n_complete = nrow(x), alpha = ncol(x) / (ncol(x) - 1) * (1 - sum(diag(var(x))) / sum(var(x))))
}

analyse <- function(plan) {
  d <- people(trials, plan)
  found <- list(dropped = d$dropped, cells = cell_means(d, plan), reliability = cronbach(d, plan))
  if (!testable(d, plan)) return(c(found, problem = "Too few people, or no variation, for a test."))
  factors <- c(plan$between, plan$within)
  few <- names(factors)[lengths(factors) <= 12]
  each <- function(names, table, ...) stacked(lapply(names, function(name) table(d, plan, name, ...)))
  simple <- if (length(factors) > 1 && nrow(found$cells) <= 48) each(few, contrast_table, TRUE)
  c(found, list(anova = anova_table(d, plan), contrasts = rbind(each(few, contrast_table, FALSE), simple),
                pair_tests = each(few, pair_table), rank_tests = each(names(factors), rank_table),
                order_effects = order_table(plan)))
}

results <- setNames(lapply(plans, analyse), vapply(plans, `[[`, "", "measure"))
options(width = 160)
for (plan in plans) {
  cat("\n=====", plan$measure, plan$role, "=====\n")
  print(Filter(length, results[[plan$measure]]), digits = 4)
}

# A mixed model keeps the people who lack a cell. This one is of each person's cell means.
# For single trials, leave out `aggregate`, and add random slopes for the within factors.
mixed_model <- function(plan) {
  factors <- c(plan$between, plan$within)
  data <- data.frame(y = as.numeric(trials[[plan$measure]]), participant = trials$participant)
  terms <- make.names(c("y", "participant", names(factors)), unique = TRUE)[-(1:2)]
  data[terms] <- Map(factor, trials[names(factors)], factors)
  data <- aggregate(y ~ ., data, mean)
  formula <- as.formula(paste("y ~", paste(terms, collapse = " * "), "+ (1 | participant)"))
  lmerTest::lmer(formula, data, contrasts = sapply(terms, function(term) "contr.sum", simplify = FALSE))
}
if (requireNamespace("lmerTest", quietly = TRUE)) {
  for (plan in Filter(function(plan) plan$role != "exploratory" && length(plan$within), plans)) {
    cat("\n=====", plan$measure, "in a mixed model with a random intercept =====\n")
    try(print(anova(mixed_model(plan), type = 3)))
  }
}
