# Writes from_r.json. Run it in this folder: Rscript make.R
data <- read.csv("../../examples/stress.csv")
before <- function(x, back = 1, fill = NA) c(rep(fill, back), head(x, -back))
fit <- lm(loss ~ unemployment + growth, data)
e <- unname(resid(fit))

bic <- function(lags) {
  changes <- embed(diff(e), 5)
  BIC(lm(changes[, 1] ~ 0 + cbind(e[5:99], changes[, 1 + seq_len(lags)])))
}
lags <- which.min(sapply(0:4, bic)) - 1
rss <- function(...) deviance(lm(e ~ model.matrix(fit) + cbind(...)))

set.seed(1)
spurious <- function(series) {
  walks <- apply(matrix(rnorm(51 * series), 51), 2, cumsum)
  e <- .lm.fit(cbind(1, walks[, -1]), walks[, 1])$residuals
  step <- .lm.fit(cbind(e[-51]), diff(e))
  step$coefficients / sqrt(sum(step$residuals^2) / 49 / sum(e[-51]^2))
}

jsonlite::write_json(list(
  adf_limits = sapply(c(25, 50, 200), function(rows) urca::qunitroot(0.05, rows, "c")),
  residual_limits = sapply(2:7, function(series) unname(quantile(replicate(20000, spurious(series)), 0.05))),
  adf = lapply(data[-1], function(x) urca::ur.df(x, "drift", 4)@teststat[1]),
  kpss = lapply(data[-1], function(x) unname(suppressWarnings(tseries::kpss.test(x))$statistic)),
  engle_granger = list(lags = lags, statistic = urca::ur.df(e, "none", lags)@teststat[1]),
  seasonal = 100 * (1 - rss(before(e, 1, 0), before(e, 4, 0)) / rss(before(e, 1, 0)))
), "from_r.json", digits = I(15), auto_unbox = TRUE, pretty = TRUE)
