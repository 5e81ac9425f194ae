# Run it in this folder: Rscript make.R [--check]
source("../common.R")

fit <- lm(bodyfat ~ ., read_example("bodyfat"))
case("bodyfat", results_of(fit, ridge = list()), judged = ".ridge.lambda")
case("bodyfat-ridge", results_of(fit, ridge = ridge_of(fit, 2)))

glass <- transform(read_example("glass"), type = relevel(type, "WinF"))
case("glass", results_of(lm(RI ~ ., glass), correlation = apply(cor(glass[-10]), 1, as.list)))
fit <- lm(RI ~ ., transform(glass, vehicle = +(type == "Veh"), headlight = +(type == "Head"), type = NULL))
without <- lm(RI ~ . - Mg, fit$model)
case("glass-vif", results_of(fit, collinearity = list(terms = vifs_of(fit), terms_after = vifs_of(without))))

hills <- read_example("hills", row.names = "race")
fit <- lm(time ~ dist + climb, hills)
t <- (coef(fit)[["dist"]] - 5) / sqrt(vcov(fit)["dist", "dist"])
case("hills", results_of(
  fit, data = list(rows_read = nrow(hills), rows_used = nobs(fit)), model = model_of(fit, level = 0.9),
  hypotheses = records(statistic = t, p = pt(t, fit$df.residual, lower.tail = FALSE)),
  predictions = predictions_of(fit, data.frame(dist = c(7, 23), climb = c(1800, 6000)), level = 0.9),
  marginal = records(term = c("dist", "climb"), r_squared = cor(hills)["time", c("dist", "climb")]^2)
))
case("hills-units", results_of(lm(time ~ dist + climb_k, transform(hills, climb_k = climb / 1000))))

cars <- read_example("mtcars")
named <- function(name, formula) c(name = name, model_of(lm(formula, cars)))
case("mtcars", results_of(
  lm(mpg ~ cyl + wt + drat, cars), models = list(named("plain", mpg ~ wt + cyl), named("inverse", mpg ~ wt + I(1 / cyl)))
))

curved <- read_example("inverse_response")
case("response-log", results_of(lm(Y2 ~ A + B + C, curved)))
case("response-sqrt", results_of(lm(Y1 ~ A + B + C, curved)))

fit <- lm(y ~ ., read_example("webster"))
case("webster", results_of(fit, ridge = ridge_of(fit, 0.5)))

finish()
