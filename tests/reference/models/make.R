# Run it in this folder: Rscript make.R [--check]
source("../common.R")

plain <- function(name, formula) case(name, results_of(lm(formula, read_case(name))))
plain("aliased-total", hours ~ labour + parts + total + distance)
plain("boxcox-large-response", joules ~ grade + wind)
plain("boxcox-nonpositive", profit ~ price + visits)
plain("empty-cell", height ~ soil * water)
plain("gvif-factor", rent ~ area + region + age)
plain("interaction", log(energy) ~ load + line + temp + I(temp^2) + load:line)
plain("leverage-one", minutes ~ km + mode)
plain("no-intercept", energy ~ 0 + load + temp)
plain("power-term", gain ~ dose + I(dose^2) + I(1 / flow) + log(mass))
plain("rows-differ", sales ~ size + stock + rating)
plain("single-predictor", weight ~ length)
plain("vif-no-constant", drying ~ pressure + kelvin + humidity)

energy <- function(data) lm(energy ~ load + temp + line, data)
fit <- energy(read_case("checks"))
case("checks", results_of(fit, hypotheses = list(
  f_test(linearHypothesis(fit, "load = 2 * temp")), f_test(linearHypothesis(fit, c("load = 0.8", "temp = 1")))
)))

plants <- read_case("cluster")
fit <- energy(plants)
case("cluster", list(model = model_of(fit, vcovCL(fit, plants$plant, type = "HC1"), nlevels(plants$plant) - 1)))

months <- read_case("hac")
fit <- energy(months[order(as.Date(months$month)), ])
case("hac", list(model = model_of(fit, NeweyWest(fit, lag = 4, prewhite = FALSE, adjust = TRUE)), checks = serial_checks(fit)))

for (name in c("hc1", "hc3")) {
  fit <- energy(read_case(name))
  case(name, list(model = model_of(fit, vcovHC(fit, toupper(name)))))
}

case("weights", results_of(lm(energy ~ load + temp + line, read_case("weights"), weights = w)))
case("zero-weights", results_of(lm(wear ~ load + speed, read_case("zero-weights"), weights = w)))

hills <- read_example("hills")
fit <- lm(time ~ dist + climb, subset(hills, dist < 25 & race != "Knock Hill"))
case("filter", results_of(fit, data = list(rows_read = nrow(hills), rows_used = nobs(fit))))

finish()
