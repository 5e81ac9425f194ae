# Writes from_r.json. Run it in this folder: Rscript make.R
library(splines)

# The Wald interval of an inverse prediction. `variance` is that of one reading, in units of sigma squared.
solved <- function(fit, at, ys, range, variance = function(x) 1) {
  f <- function(x) unname(predict(fit, at(x)))
  x <- uniroot(function(x) f(x) - mean(ys), range, tol = 1e-14)$root
  slope <- (f(x * (1 + 1e-6)) - f(x * (1 - 1e-6))) / (2e-6 * x)
  se <- sqrt(sigma(fit)^2 * variance(x) / length(ys) + predict(fit, at(x), se.fit = TRUE)$se.fit^2) / abs(slope)
  reach <- qt(0.975, fit$df.residual) * se
  list(estimate = x, std_error = unname(se), lower = unname(x - reach), upper = unname(x + reach))
}

dnase <- read.csv("../../examples/calibration.csv")
conc <- function(x) data.frame(conc = x)
curved <- lm(sqrt(density) ~ ns(log(conc), df = 4), dnase)
weighted <- lm(density ~ conc + I(conc^2), dnase[dnase$conc < 4, ], weights = 1 / conc)
lowest <- min(dnase$conc)
falling <- lm(mpg ~ log(wt) + factor(cyl), mtcars)

cars <- data.frame(wt = c(2.5, 3.3, 6), hp = c(100, 180, 250), cyl = c(4, 6, 8), am = c(1, 0, 0))
interval <- function(fit, rows = cars, ...) unname(predict(fit, rows, interval = "prediction", ...))
of_group <- function(row) interval(lm(mpg ~ wt, mtcars[mtcars$am == cars$am[row], ]), cars[row, ])[1, ]

years <- data.frame(x = 1990:2020, y = (1990:2020 * 7) %% 11)

jsonlite::write_json(list(
  spline = list(
    A = solved(curved, conc, sqrt(c(0.302, 0.311)), c(0.05, 12)),
    C = solved(curved, conc, sqrt(1.84), c(1, 50))
  ),
  back = sapply(sqrt(dnase$density), function(y) solved(curved, conc, y, c(0.01, 50))$estimate),
  weighted = solved(weighted, conc, c(0.40, 0.42, 0.41), c(0.05, 3), function(x) x),
  weighted_spread = unname(sigma(weighted) * sqrt(lowest) / (coef(weighted)[2] + 2 * coef(weighted)[3] * lowest)),
  falling = solved(falling, function(x) data.frame(wt = x, cyl = 6), 20, c(1, 6)),
  scored = list(
    spline = exp(interval(lm(log(mpg) ~ ns(wt, df = 3) + I(hp / wt) + factor(cyl), mtcars))),
    weighted = interval(lm(mpg ~ hp, mtcars, weights = 1 / wt), weights = 1 / cars$wt),
    cubic = interval(lm(y ~ poly(x, 3), years), data.frame(x = 2015)),
    grouped = t(sapply(1:3, of_group))
  )
), "from_r.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
