# Run it in this folder: Rscript make.R [--check]
source("../common.R")

# Each data.csv comes from R's own table, and the values come from that file.
saved <- function(name, data) {
  if (!CHECKING) write.csv(data, file.path(name, "data.csv"), row.names = FALSE)
  read_case(name)
}

provinces <- saved("swiss", swiss)
fit <- lm(Fertility ~ ., provinces)
chosen <- labels(terms(step(fit, k = log(nobs(fit)), trace = 0)))
case("swiss", results_of(
  fit, ridge = ridge_of(fit, 3),
  selection = list(terms = records(term = names(provinces)[-1], selected = names(provinces)[-1] %in% chosen))
))

air <- saved("airquality", transform(airquality, Month = month.abb[Month]))
fit <- lm(log(Ozone) ~ Solar.R + Wind + I(Wind^2) + Temp + Month + Temp:Month, air)
case("airquality", results_of(
  fit, data = list(rows_read = nrow(air), rows_used = nobs(fit)),
  predictions = predictions_of(fit, data.frame(Solar.R = 200, Wind = 8, Temp = 80, Month = "Jul"), exp),
  hypotheses = list(f_test(linearHypothesis(fit, c("Wind = 0", "I(Wind^2) = 0"))))
))

revenue <- setNames(data.frame(c(time(freeny$y)), c(freeny$y), freeny[3:5]), c("quarter", "revenue", "price", "income", "potential"))
revenue <- saved("freeny", revenue[39:1, ])
fit <- lm(revenue ~ price + income + potential, revenue[order(revenue$quarter), ])
case("freeny", list(model = model_of(fit, NeweyWest(fit, lag = 3, prewhite = FALSE, adjust = TRUE)), checks = serial_checks(fit)))

chicks <- saved("chickweight", transform(ChickWeight, Chick = as.integer(as.character(Chick)), Diet = letters[Diet]))
fit <- lm(weight ~ Time + Diet + Time:Diet, chicks, weights = 1 / (Time + 2)^2)
case("chickweight", results_of(
  fit, model = model_of(fit, vcovCL(fit, ~Chick, type = "HC1"), length(unique(chicks$Chick)) - 1),
  checks = list(c(name = "lack_of_fit", f_test(anova(fit, update(fit, . ~ factor(Time):Diet)))))
))

fit <- lm(Volume ~ Girth + Height, saved("trees", trees), weights = 1 / Girth)
case("trees", results_of(
  fit, model = model_of(fit, vcovHC(fit, "HC2")),
  # MASS::boxcox weights the predictors and not the response; car weights both.
  transforms = list(box_cox = list(power = powerTransform(fit)$lambda[[1]]))
))

looms <- saved("warpbreaks", warpbreaks[-(1:4), ])
fit <- lm(breaks ~ 0 + wool + tension + wool:tension, looms)
case("warpbreaks", list(
  model = model_of(fit, vcovHC(fit, "HC0")), predictions = predictions_of(fit, data.frame(wool = "B", tension = "M"))
))

finish()
