# What the scripts beside the cases share. Each writes R's values into its cases' expect.json, or with --check only
# compares them. A case's expect.json decides which values it holds: to pin another, add its key with the value 0.
suppressMessages({library(car); library(MASS); library(lmtest); library(sandwich); library(nortest); library(jsonlite)})
pdf(NULL)
invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))

CHECKING <- "--check" %in% commandArgs(TRUE)
TOLERANCE <- 1e-8
IDENTIFIERS <- c("name", "term", "id", "code")
# These are regreport's own decisions, which R has no value for.
JUDGED <- "^\\.(findings|effects|transforms\\.suggested|collinearity\\.dropped)$"
tally <- new.env()
tally$cases <- character()
tally$numbers <- tally$problems <- 0

# ---- Reading

# A category's first level is the first in alphabetical order, whatever its case.
as_categories <- function(data) {
  for (name in names(Filter(is.character, data))) {
    levels <- unique(na.omit(data[[name]]))
    data[[name]] <- factor(data[[name]], levels[order(tolower(levels), method = "radix")])
  }
  data
}
read_table <- function(...) as_categories(read.csv(..., check.names = FALSE, encoding = "UTF-8"))
read_case <- function(name, ...) read_table(file.path(name, "data.csv"), ...)
read_example <- function(name, ...) read_table(sprintf("../../../examples/%s.csv", name), ...)
read_binary <- function(path) {
  read_table(text = system2(Sys.getenv("PYTHON", "python3"), c("../as_csv.py", shQuote(path)), stdout = TRUE))
}

# ---- R's values, in the shape of results.json. A function stands for a part that is worked out only if it is held.

records <- function(...) {
  table <- data.frame(..., row.names = NULL)
  lapply(seq_len(nrow(table)), function(at) as.list(table[at, , drop = FALSE]))
}

term_names <- function(names) gsub("`", "", gsub("I\\(([^()]*)\\)", "\\1", names))

coefficient_names <- function(fit) {
  spelt <- function(part) {
    for (factor in names(fit$xlevels)) {
      level <- match(part, paste0(factor, fit$xlevels[[factor]]))
      if (!is.na(level)) return(sprintf("%s[%s]", factor, fit$xlevels[[factor]][level]))
    }
    term_names(part)
  }
  vapply(strsplit(names(coef(fit)), ":"), function(parts) paste(vapply(parts, spelt, ""), collapse = ":"), "")
}

coefficients_of <- function(fit, covariance = vcov(fit), df = fit$df.residual, level = 0.95) {
  estimate <- coef(fit)
  error <- sqrt(diag(covariance))[names(estimate)]
  reach <- qt((1 + level) / 2, df) * error
  records(
    name = coefficient_names(fit), estimate, std_error = error, t = estimate / error,
    p = 2 * pt(-abs(estimate / error), df), lower = estimate - reach, upper = estimate + reach
  )
}

model_of <- function(fit, covariance = NULL, df = fit$df.residual, level = 0.95) {
  summary <- summary(fit)
  f <- unname(summary$fstatistic)
  list(
    df_residual = fit$df.residual, sigma = sigma(fit), r_squared = summary$r.squared,
    adj_r_squared = summary$adj.r.squared, aic = AIC(fit), bic = BIC(fit),
    f = f[1], f_p = pf(f[1], f[2], f[3], lower.tail = FALSE),
    loo_rmse = function() sqrt(mean(rstandard(fit, type = "predictive")^2)),
    coefficients = coefficients_of(fit, covariance %||% vcov(fit), df, level),
    covariance = function() apply(covariance %||% vcov(fit), 1, as.list),
    term_tests = function() {
      tests <- head(suppressMessages(Anova(fit, vcov. = covariance, singular.ok = TRUE)), -1)
      records(term = term_names(rownames(tests)), df = tests$Df, f = tests[[grep("^F", names(tests))]], p = tests$`Pr(>F)`)
    },
    anova = function() records(term = term_names(rownames(anova(fit))), df = anova(fit)$Df, sum_squares = anova(fit)$`Sum Sq`)
  )
}

check <- function(name, test) list(name = name, statistic = unname(test$statistic), p = unname(test$p.value))
f_test <- function(table) list(statistic = table$F[2], p = table$`Pr(>F)`[2])
serial_checks <- function(fit) list(check("durbin_watson", dwtest(fit, exact = FALSE)), check("breusch_godfrey", bgtest(fit)))

rows_of <- function(fit) {
  rows <- records(
    id = names(resid(fit)), leverage = hatvalues(fit), studentized = rstudent(fit), cooks_d = cooks.distance(fit),
    dffits = dffits(fit)
  )
  shifts <- `colnames<-`(dfbetas(fit), coefficient_names(fit))
  lapply(seq_along(rows), function(at) c(rows[[at]], list(dfbetas = as.list(shifts[at, ]))))
}

vifs_of <- function(fit) {
  values <- as.matrix(suppressMessages(vif(fit)))
  records(term = term_names(rownames(values)), vif = values[, 1], df = if (ncol(values) > 1) values[, 2] else 1)
}

added_variables <- function(fit) {
  x <- model.matrix(fit)
  lapply(seq_len(ncol(x))[-1], function(at) {
    left <- lm.fit(x[, -at], cbind(x[, at], model.response(fit$model)))$residuals
    list(name = coefficient_names(fit)[at], slope = cov(left)[1, 2] / var(left[, 1]), partial_correlation = cor(left)[1, 2])
  })
}

curvatures <- function(fit) {
  x <- model.matrix(fit)
  lapply(colnames(x)[-1], function(term) {
    tests <- coef(summary(lm(model.response(fit$model) ~ 0 + x + I(x[, term]^2), weights = weights(fit))))
    list(term = term, curvature_t = tests[nrow(tests), 3], curvature_p = tests[nrow(tests), 4])
  })
}

box_cox_of <- function(fit) {
  y <- model.response(fit$model)
  profile <- boxcox(lm(y / mean(y) ~ 0 + model.matrix(fit), y = TRUE), lambda = seq(-3, 3, 0.0002), plotit = FALSE)
  inside <- range(profile$x[profile$y > max(profile$y) - qchisq(0.95, 1) / 2])
  list(power = profile$x[which.max(profile$y)], lower = inside[1], upper = inside[2])
}

predictions_of <- function(fit, rows, back = identity, level = 0.95) {
  one <- back(predict(fit, rows, interval = "prediction", level = level))
  mean <- back(predict(fit, rows, interval = "confidence", level = level))
  records(fit = one[, 1], lower = one[, 2], upper = one[, 3], mean_lower = mean[, 2], mean_upper = mean[, 3])
}

ridge_of <- function(fit, lambda) {
  x <- model.matrix(fit)[, -1]
  y <- model.response(fit$model)
  n <- length(y)
  grid <- 10^seq(-3, 2, 0.0001)
  path <- lm.ridge(y ~ x, lambda = grid)
  z <- scale(x) * sqrt(n / (n - 1))
  press <- function(lambda) {
    hat <- 1 / n + z %*% solve(crossprod(z) + diag(lambda, ncol(z)), t(z))
    sum(((y - hat %*% y) / (1 - diag(hat)))^2)
  }
  list(
    lambda = lambda, glmnet_lambda = lambda * sqrt(mean((y - mean(y))^2)) / n,
    coefficients = records(name = names(coef(fit)), estimate = coef(lm.ridge(y ~ x, lambda = lambda))),
    rules = list(
      hkb = path$kHKB, lw = path$kLW, gcv = grid[which.min(path$GCV)],
      loo = function() grid[which.min(vapply(grid, press, 0))]
    )
  )
}

# All that follows from a fit alone. The named arguments add parts, or take the place of these.
results_of <- function(fit, ...) {
  usual <- list(
    data = list(rows_used = nobs(fit)),
    model = function() model_of(fit),
    checks = function() list(
      check("breusch_pagan", bptest(fit)), check("reset", resettest(fit)), check("anderson_darling", ad.test(resid(fit)))
    ),
    influence = function() list(rows = rows_of(fit)),
    collinearity = function() list(terms = vifs_of(fit)),
    added_variable = function() added_variables(fit),
    component_residual = function() curvatures(fit),
    transforms = function() list(
      box_cox = box_cox_of(fit), inverse_response = function() list(power = invResPlot(fit)$lambda[1])
    )
  )
  usual[names(list(...))] <- list(...)
  usual
}

# ---- Comparing and writing

differs <- function(path, stored, value) {
  cat(sprintf("%s%s: stored %s, R gives %s\n", tail(tally$cases, 1), path, toString(stored), toString(value)))
  tally$problems <- tally$problems + 1
}

# `stored` with R's value wherever they differ. An interval keeps its width, and moves only if it misses R's value.
renewed <- function(stored, value, path, judged) {
  if (grepl(JUDGED, path) || path %in% judged) return(stored)
  if (is.function(value)) value <- value()
  if (is.null(value)) stop("R has no value for ", tail(tally$cases, 1), path)
  if (is.list(stored) && is.null(stored$between)) {
    for (at in seq_along(stored)) {
      key <- names(stored)[at] %||% at
      own <- if (is.numeric(key) && length(by <- intersect(IDENTIFIERS, names(stored[[at]])))) {
        key <- stored[[at]][[by[1]]]
        Find(function(record) record[[by[1]]] == key, value)
      } else {
        value[[key]]
      }
      stored[at] <- list(renewed(stored[[at]], own, paste0(path, ".", key), judged))
    }
    return(stored)
  }
  tally$numbers <- tally$numbers + !is.character(stored)
  if (is.list(stored)) {
    ends <- unlist(stored$between)
    if (ends[1] <= value && value <= ends[2]) return(stored)
    differs(path, ends, value)
    return(list(between = as.list(ends - mean(ends) + value)))
  }
  agrees <- if (is.null(stored) || is.na(value)) {
    is.null(stored) && is.na(value)
  } else if (is.numeric(stored)) {
    abs(stored - value) <= TOLERANCE * abs(value)
  } else {
    stored == value
  }
  if (agrees) return(stored)
  differs(path, stored, value)
  value
}

save_json <- function(content, path) {
  write_json(content, path, digits = I(15), auto_unbox = TRUE, na = "null", null = "null", pretty = TRUE)
}

case <- function(name, results, judged = character()) {
  path <- file.path(name, "expect.json")
  expect <- read_json(path)
  tally$cases <- c(tally$cases, name)
  before <- tally$problems
  expect$results <- renewed(expect$results, results, "", judged)
  if (!CHECKING && tally$problems > before) save_json(expect, path)
}

# Fails if a case holds values that no script makes, or under --check if any differs.
finish <- function() {
  files <- Sys.glob("*/expect.json")
  unmade <- setdiff(dirname(Filter(function(path) !is.null(read_json(path)$results), files)), tally$cases)
  if (length(unmade)) stop("No values are made for ", toString(unmade))
  cat(sprintf("%d cases, %d values, %d differ\n", length(tally$cases), tally$numbers, tally$problems))
  quit(status = as.integer(CHECKING && tally$problems > 0))
}
