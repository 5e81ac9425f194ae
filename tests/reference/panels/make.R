# Run it in this folder: Rscript make.R [--check]. It needs fixest too.
source("../common.R")
suppressMessages(library(fixest))
setFixest_notes(FALSE)

by_fixest <- function(formula, data, ...) feols(formula, data, fixef.tol = 1e-11, fixef.rm = "singleton", ...)

coefficients_in <- function(table) {
  lapply(rownames(table), function(name) {
    list(name = name, estimate = table[name, 1], std_error = table[name, 2], p = table[name, 4])
  })
}

panel_results <- function(fit) list(
  data = list(rows_used = nobs(fit), dropped = list(singleton = fit$nobs_origin - nobs(fit))),
  model = list(
    r_squared = unname(r2(fit, "r2")), within_r_squared = unname(r2(fit, "wr2")),
    coefficients = coefficients_in(coeftable(fit))
  )
)

# The same model with a column for each level, which has the exact rank and every diagnostic.
dummy_results <- function(data, w = rep(1, nrow(data))) {
  data$w <- w
  formula <- y ~ a + b + factor(firm) + factor(year)
  fit <- lm(formula, data, weights = w)
  with_more <- function(...) lm(update(formula, ~ . + more), transform(data, more = I(cbind(...))), weights = w)
  slopes <- c("a", "b")
  worst <- which.max(abs(rstudent(fit)))
  shift <- coef(fit)[slopes] - coef(lm(formula, data[-worst, ], weights = w))[slopes]
  list(
    model = list(
      df_residual = df.residual(fit), sigma = sigma(fit), r_squared = summary(fit)$r.squared,
      adj_r_squared = summary(fit)$adj.r.squared, aic = AIC(fit), bic = BIC(fit),
      loo_rmse = sqrt(weighted.mean((resid(fit) / (1 - hatvalues(fit)))^2, w)),
      coefficients = coefficients_in(coef(summary(fit))[slopes, ])
    ),
    checks = list(list(name = "reset", statistic = anova(fit, with_more(fitted(fit)^2, fitted(fit)^3))$F[2])),
    component_residual = lapply(slopes, function(name) {
      list(term = name, curvature_p = anova(fit, with_more(data[[name]]^2))[2, "Pr(>F)"])
    }),
    influence = list(rows = list(list(
      id = as.character(worst), fitted = fitted(fit)[[worst]], leverage = hatvalues(fit)[[worst]],
      studentized = rstudent(fit)[[worst]], cooks_d = drop(shift %*% solve(vcov(fit)[slopes, slopes], shift)) / 2
    )))
  )
}

data <- read_case("unbalanced")
case("unbalanced", dummy_results(data))
case("unbalanced-weighted", dummy_results(data, data$w))
two <- y ~ a + b | firm + year
case("nested-in-clusters", panel_results(by_fixest(two, data, cluster = ~region)))
case("crossing-clusters", panel_results(by_fixest(y ~ a + b | year, data, cluster = ~firm)))
case("three-factors", panel_results(by_fixest(y ~ a + b | firm + year + shift, data, weights = ~w, vcov = "hetero")))
case("combined-factor", panel_results(by_fixest(y ~ a + b | region^year, data, cluster = ~region)))
case("two-way-pooled", panel_results(feols(y ~ a + b, data, cluster = ~firm + year)))
case("two-way-repaired", panel_results(suppressWarnings(by_fixest(two, data, cluster = ~year + region))))

fit <- lm(y ~ a + b + factor(firm) + factor(year), data, weights = w)
robust <- lmtest::coeftest(fit, sandwich::vcovHC(fit, "HC3"))[c("a", "b"), ]
case("panel-hc3", list(model = list(coefficients = coefficients_in(robust))))

# Box-Cox by its profile likelihood; ridge as least squares on added rows, with only the slopes penalised.
dummies <- model.matrix(~ factor(firm) + factor(year), data)
x <- as.matrix(data[c("a", "b")])
profile <- function(power) deviance(lm((y / exp(mean(log(y))))^power / power ~ x + dummies, data))
penalty <- diag(sqrt(25 * colMeans(resid(lm(x ~ dummies))^2)))
ridge <- lm(c(data$y, 0, 0) ~ 0 + rbind(cbind(x, dummies), cbind(penalty, matrix(0, 2, ncol(dummies)))))
case("panel-advice", list(
  transforms = list(box_cox = list(power = optimize(profile, c(-3, 4), tol = 1e-9)$minimum)),
  collinearity = list(terms = list(list(term = "a", vif = 1 / (1 - cor(resid(lm(x ~ dummies)))[1, 2]^2)))),
  ridge = list(
    coefficients = list(list(name = "a", estimate = coef(ridge)[[1]]), list(name = "b", estimate = coef(ridge)[[2]])),
    loo_rmse = sqrt(mean(head(resid(ridge) / (1 - hatvalues(ridge)), -2)^2))
  )
))

data <- read_case("singletons")
case("singletons", panel_results(by_fixest(two, data, cluster = ~firm)))
case("singletons-weighted", panel_results(by_fixest(two, data, weights = ~w, cluster = ~firm + year)))

data <- read_case("disconnected")
case("disconnected", dummy_results(data))
case("disconnected-weighted", dummy_results(data, data$w))

finish()
