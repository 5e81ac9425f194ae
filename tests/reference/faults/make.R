# Run it in this folder: Rscript make.R [--check]
source("../common.R")

plain <- function(name, formula, data = read_case(name)) case(name, results_of(lm(formula, data)))
plain("empty-reference-cell", y ~ line * soil)
plain("iso-weeks", deaths ~ temp)
plain("own-constant", y ~ 0 + const + x)
plain("season-labels", y ~ x + season)

doses <- read_case("cell-means-vif")
case("cell-means-vif", results_of(
  lm(y ~ 0 + line + dose, doses), collinearity = list(terms = vifs_of(lm(y ~ line + dose, doses)))
))

firms <- read_case("hac-repeated-times")
fit <- lm(y ~ x, firms)
case("hac-repeated-times", list(model = model_of(fit, vcovPL(fit, firms$firm, firms$year, lag = 4))))

case("many-aliased-columns", list(data = list(rows_read = nrow(read_case("many-aliased-columns")))))

# Text that must be read with care
name <- "config-names-an-encoding"
plain(name, y ~ x, subset(read_case(name, fileEncoding = "CP1252"), currency != "\u20ac"))
logged <- readLines("logger-header/data.dat")[-c(1, 3, 4)]
plain("logger-header", SoilT_Avg ~ AirT_Avg + Solar_Avg, read_table(text = logged, na.strings = "NAN"))
name <- "typed-levels"
plain(name, y ~ x + region, transform(read_case(name), region = factor(tools::toTitleCase(trimws(region)))))
name <- "units-in-cells"
plain(name, rent ~ area + floor, transform(read_case(name), area = as.numeric(sub(" .*", "", area))))
name <- "yyyymmdd-trend"
plain(name, kwh ~ date + temp, transform(read_case(name), date = as.numeric(as.Date(as.character(date), "%Y%m%d"))))

# Files that R cannot open without more packages
parquet <- function(name) read_binary(file.path(name, "data.parquet"))
day_of <- function(times) as.Date(substr(times, 1, 10))
plain("float32-where", y ~ x, subset(parquet("float32-where"), dose <= 0.3))
plain("local-midnight", y ~ x, subset(parquet("local-midnight"), day_of(day) >= "2024-01-01"))
plain("ordered-where", y ~ x, subset(parquet("ordered-where"), dose %in% c("medium", "high")))
plain("spark-timestamps", y ~ x, subset(parquet("spark-timestamps"), day_of(valid_to) < "2024-01-01"))
plain("partitioned-folder", y ~ x, subset(read_binary("partitioned-folder/sales"), year >= 2023))

actions <- lapply(unlist(lapply(Sys.glob("delta-folder/sales/_delta_log/*.json"), readLines, warn = FALSE)), fromJSON)
files <- function(kind) unlist(lapply(actions, function(action) action[[kind]]$path))
plain("delta-folder", y ~ x, read_binary(file.path("delta-folder/sales", setdiff(files("add"), files("remove")))))

jobs <- read_binary("duration-excel/data.xlsx")
plain("duration-excel", cost ~ runtime + crew, transform(jobs, runtime = as.numeric(as.difftime(as.character(runtime)))))
weeks <- read_binary("excel-serial-dates/data.xlsx")
plain("excel-serial-dates", kwh ~ temp, subset(weeks, as.Date(Date, origin = "1899-12-30") >= "2023-05-01"))

finish()
