# Run it in this folder: Rscript make.R [--check]
source("../common.R")

in_order <- function(name, ...) {
  data <- read_case(name)
  data[do.call(order, data[c(...)]), ]
}
before <- function(x) c(NA, head(x, -1))
change <- function(x) x - before(x)
renamed <- function(model, ...) {
  model$coefficients <- Map(function(own, name) `[[<-`(own, "name", name), model$coefficients, c("(Intercept)", ...))
  model
}

scores <- function(fit, rows, actual, back = identity) {
  ends <- back(predict(fit, rows, interval = "prediction"))
  miss <- actual - ends[, 1]
  list(
    rows = nrow(rows), rmse = sqrt(mean(miss^2)), bias = mean(miss), mape = mean(abs(miss / actual)),
    median_ratio = median(ends[, 1] / actual), coverage = mean(ends[, 2] <= actual & actual <= ends[, 3])
  )
}

total <- function(fit, rows, actual) {
  sums <- colSums(model.matrix(formula(fit), rows))
  predicted <- sum(sums * coef(fit))
  reach <- qt(0.975, fit$df.residual) * sqrt(nrow(rows) * sigma(fit)^2 + drop(sums %*% vcov(fit) %*% sums))
  gap <- sum(actual) - predicted
  list(actual = sum(actual), predicted = predicted, difference = gap, lower = gap - reach, upper = gap + reach)
}

data <- transform(read_case("energy-savings"), cold = pmax(15.5 - temp, 0))
is_later <- as.Date(data$month) >= "2023-01-01"
fit <- lm(kwh ~ cold + output, data[!is_later, ])
later <- data[is_later, ]
case("energy-savings", results_of(
  fit,
  model = c(renamed(model_of(fit), "max(15.5 - temp, 0)", "output"), cv_rmse = sigma(fit) / mean(fit$model$kwh)),
  holdout = c(scores(fit, later, later$kwh), list(total = total(fit, later, later$kwh)))
))

windows <- list(`hedge-effective` = c("2021-09-30", "2024-09-30"), `hedge-ineffective` = c("2020-02-29", "2023-02-28"))
for (name in names(windows)) {
  data <- subset(read_case(name), as.Date(month) > windows[[name]][1] & as.Date(month) <= windows[[name]][2])
  case(name, results_of(lm(swap ~ item, data)), judged = ".verdict")
}

data <- read_case("held-out-sales")
fit <- lm(log(price) ~ log(lotsize) + bathrooms + stories + aircon, subset(data, sale <= 440))
later <- subset(data, sale > 440)
levels <- lapply(split(later, later$prefer), function(rows) {
  c(name = as.character(rows$prefer[1]), scores(fit, rows, rows$price, exp))
})
case("held-out-sales", results_of(
  fit, holdout = scores(fit, later, later$price, exp), breakdown = list(list(name = "prefer", levels = levels))
))

data <- read_case("lag-over-a-gap")
dates <- as.POSIXlt(as.Date(data$month))
months <- 12 * dates$year + dates$mon
fit <- lm(sales ~ spend[match(months - 1, months)], data)
case("lag-over-a-gap", results_of(fit, model = renamed(model_of(fit), "lag(spend)")))

data <- transform(
  in_order("lags", "date"),
  y = change(log(consumption)), income = change(log(dpi)), jobs = before(change(unemp)), season = quarters(as.Date(date))
)
fit <- lm(y ~ income + jobs + season, subset(data, as.Date(date) >= "1960-01-01"))
model <- model_of(fit, NeweyWest(fit, lag = 4, prewhite = FALSE, adjust = TRUE))
names <- c("diff(log(dpi))", "lag(diff(unemp), 1)", sprintf("quarter(date)[Q%d]", 2:4))
case("lags", results_of(fit, model = renamed(model, names)))

data <- na.omit(transform(in_order("panel-lag", "firm", "year"), earlier = ave(value, firm, FUN = before)))
fit <- lm(invest ~ earlier + capital, data)
model <- model_of(fit, vcovPL(fit, cluster = data$firm, order.by = data$year, lag = 2))
case("panel-lag", results_of(fit, model = renamed(model, "lag(value)", "capital")))

data <- in_order("unit-roots", "date")
stationarity <- lapply(c("consumption", "dpi"), function(term) {
  adf <- urca::ur.df(data[[term]], "drift", trunc((nrow(data) - 1)^(1 / 3)))
  list(term = term, adf = adf@teststat[1], kpss = unname(suppressWarnings(tseries::kpss.test(data[[term]]))$statistic))
})
case("unit-roots", list(stationarity = stationarity), judged = ".verdict")

finish()
