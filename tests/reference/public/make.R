# Writes each case's data.csv and expect.json. Run it in this folder: Rscript make.R
suppressMessages({library(car); library(MASS); library(lmtest); library(sandwich); library(nortest); library(jsonlite)})

near <- function(value, by) list(between = value + c(-by, by))
ours <- function(names, levels) {
  names <- gsub("I\\((.*)\\)", "\\1", names)
  for (factor in names(levels)) names <- gsub(paste0("\\b", factor, "([A-Za-z0-9]+)"), paste0(factor, "[\\1]"), names)
  names
}

model_part <- function(fit, covariance = vcov(fit), df = fit$df.residual) {
  tests <- coeftest(fit, covariance, df = df)
  ends <- coefci(fit, vcov. = covariance, df = df)
  terms <- head(Anova(fit, vcov. = covariance), -1)
  list(
    df_residual = fit$df.residual, sigma = sigma(fit), r_squared = summary(fit)$r.squared,
    adj_r_squared = summary(fit)$adj.r.squared, aic = AIC(fit), bic = BIC(fit),
    coefficients = data.frame(
      name = ours(rownames(tests), fit$xlevels), estimate = tests[, 1], std_error = tests[, 2], p = tests[, 4],
      lower = ends[, 1], upper = ends[, 2], row.names = NULL
    ),
    term_tests = data.frame(term = ours(rownames(terms), NULL), df = terms$Df, f = terms$F),
    anova = data.frame(term = ours(rownames(anova(fit)), NULL), df = anova(fit)$Df, sum_squares = anova(fit)$`Sum Sq`)
  )
}

check <- function(name, test) list(name = name, statistic = unname(test$statistic), p = unname(test$p.value))
usual_checks <- function(fit) list(
  check("breusch_pagan", bptest(fit)), check("reset", resettest(fit)), check("anderson_darling", ad.test(resid(fit)))
)

unusual_rows <- function(fit) {
  lapply(unique(c(which.max(cooks.distance(fit)), which.max(abs(rstudent(fit))))), function(at) list(
    id = names(resid(fit))[at], leverage = hatvalues(fit)[[at]], studentized = rstudent(fit)[[at]],
    cooks_d = cooks.distance(fit)[[at]], dffits = dffits(fit)[[at]],
    dfbetas = Filter(function(shift) abs(shift) > 1e-9, setNames(as.list(dfbetas(fit)[at, ]), ours(names(coef(fit)), fit$xlevels)))
  ))
}

vifs <- function(fit) {
  values <- as.matrix(suppressMessages(vif(fit)))
  list(terms = data.frame(term = ours(rownames(values), NULL), vif = values[, 1], row.names = NULL))
}

powers <- function(fit) {
  profile <- boxcox(fit, lambda = seq(-3, 3, 0.0002), plotit = FALSE)
  inside <- range(profile$x[profile$y > max(profile$y) - qchisq(0.95, 1) / 2])
  pdf(NULL)
  list(
    box_cox = list(power = near(profile$x[which.max(profile$y)], 5e-4), lower = near(inside[1], 5e-3), upper = near(inside[2], 5e-3)),
    inverse_response = list(power = near(invResPlot(fit)$lambda[1], 1e-3))
  )
}

predictions <- function(fit, rows, back = identity, ...) {
  one <- back(predict(fit, rows, interval = "prediction", ...))
  mean <- back(predict(fit, rows, interval = "confidence"))
  data.frame(fit = one[, 1], lower = one[, 2], upper = one[, 3], mean_lower = mean[, 2], mean_upper = mean[, 3], row.names = NULL)
}

save_case <- function(name, data, results) {
  write.csv(data, file.path(name, "data.csv"), row.names = FALSE)
  write_json(list(results = results), file.path(name, "expect.json"), digits = I(15), auto_unbox = TRUE, na = "null", pretty = 1)
}
numbered <- function(data) `rownames<-`(as.data.frame(data), NULL)

provinces <- numbered(swiss)
fit <- lm(Fertility ~ ., provinces)
path <- lm.ridge(Fertility ~ ., provinces, lambda = seq(0, 10, 0.001))
save_case("swiss", provinces, list(
  model = model_part(fit), checks = usual_checks(fit), influence = list(rows = unusual_rows(fit)), collinearity = vifs(fit),
  transforms = powers(fit),
  ridge = list(
    coefficients = data.frame(name = names(coef(fit)), estimate = unname(coef(lm.ridge(Fertility ~ ., provinces, lambda = 3)))),
    rules = list(hkb = path$kHKB, lw = path$kLW, gcv = near(path$lambda[which.min(path$GCV)], 2e-3))
  ),
  selection = list(terms = data.frame(
    term = names(provinces)[-1], selected = names(provinces)[-1] %in% labels(terms(step(fit, k = log(47), trace = 0)))
  ))
))

air <- transform(airquality, Month = factor(month.abb[Month], sort(month.abb[5:9])))
fit <- lm(log(Ozone) ~ Solar.R + Wind + I(Wind^2) + Temp + Month + Temp:Month, air)
rows <- data.frame(Solar.R = 200, Wind = 8, Temp = 80, Month = "Jul")
joint <- linearHypothesis(fit, c("Wind = 0", "I(Wind^2) = 0"))
save_case("airquality", air, list(
  data = list(rows_read = 153, rows_used = nobs(fit)), model = model_part(fit), checks = usual_checks(fit),
  influence = list(rows = unusual_rows(fit)), collinearity = vifs(fit), predictions = predictions(fit, rows, exp),
  hypotheses = list(list(statistic = joint$F[2], p = joint$`Pr(>F)`[2]))
))

revenue <- numbered(setNames(data.frame(c(time(freeny$y)), c(freeny$y), freeny[3:5]), c("quarter", "revenue", "price", "income", "potential")))
fit <- lm(revenue ~ price + income + potential, revenue)
save_case("freeny", revenue[39:1, ], list(
  model = model_part(fit, NeweyWest(fit, lag = 3, prewhite = FALSE, adjust = TRUE)),
  checks = list(check("durbin_watson", dwtest(fit, exact = FALSE)), check("breusch_godfrey", bgtest(fit)))
))

chicks <- numbered(transform(ChickWeight, Chick = as.integer(as.character(Chick)), Diet = factor(letters[Diet])))
fit <- lm(weight ~ Time + Diet + Time:Diet, chicks, weights = 1 / (Time + 2)^2)
pure <- anova(fit, lm(weight ~ factor(Time):Diet, chicks, weights = 1 / (Time + 2)^2))
save_case("chickweight", chicks, list(
  model = model_part(fit, vcovCL(fit, ~Chick, type = "HC1"), 49), collinearity = vifs(fit), influence = list(rows = unusual_rows(fit)),
  checks = list(list(name = "lack_of_fit", statistic = pure$F[2], p = pure$`Pr(>F)`[2]))
))

fit <- lm(Volume ~ Girth + Height, trees, weights = 1 / Girth)
save_case("trees", trees, list(
  model = model_part(fit, vcovHC(fit, "HC2")),
  # MASS::boxcox weights the predictors and not the response; car weights both.
  transforms = list(box_cox = list(power = near(powerTransform(fit)$lambda[[1]], 1e-3))),
  component_residual = list(list(term = "Girth", curvature_t = coef(summary(update(fit, . ~ . + I(Girth^2))))[4, 3]))
))

looms <- transform(warpbreaks, tension = factor(as.character(tension)))[-(1:4), ]
fit <- lm(breaks ~ 0 + wool + tension + wool:tension, numbered(looms))
save_case("warpbreaks", looms, list(
  model = model_part(fit, vcovHC(fit, "HC0"))[-8], predictions = predictions(fit, data.frame(wool = "B", tension = "M"))[1]
))
