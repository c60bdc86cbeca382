//! What is known of built-in functions, by their lower-case names.

use crate::types::Type;

pub fn is_aggregate(function: &str) -> bool {
    // ClickHouse builds aggregates with suffixes: `sumIf`, `uniqMerge`.
    let stem =
        ["if", "state", "merge", "array", "ornull"].iter().find_map(|it| function.strip_suffix(it));
    is_plain_aggregate(function)
        || stem.is_some_and(is_plain_aggregate)
        || function.ends_with("agg")
        || [
            "approx_",
            "percentile",
            "quantile",
            "regr_",
            "stddev",
            "var_",
            "covar_",
            "uniq",
            "grouparray",
            "groupuniqarray",
            "collect_",
            "bitmap_union",
            "hll_union",
        ]
        .iter()
        .any(|prefix| function.starts_with(prefix))
}

fn is_plain_aggregate(function: &str) -> bool {
    matches!(
        function,
        "sum"
            | "count"
            | "avg"
            | "min"
            | "max"
            | "mean"
            | "median"
            | "mode"
            | "variance"
            | "corr"
            | "std"
            | "stdev"
            | "stdevp"
            | "var"
            | "varp"
            | "count_big"
            | "count_if"
            | "any_value"
            | "arbitrary"
            | "any"
            | "anylast"
            | "some"
            | "every"
            | "bool_and"
            | "bool_or"
            | "logical_and"
            | "logical_or"
            | "bit_and"
            | "bit_or"
            | "bit_xor"
            | "first"
            | "last"
            | "max_by"
            | "min_by"
            | "argmax"
            | "argmin"
            | "arg_max"
            | "arg_min"
            | "group_concat"
            | "wm_concat"
            | "collect"
            | "list"
            | "histogram"
            | "histogram_numeric"
            | "kurtosis"
            | "skewness"
            | "ndv"
            | "multi_distinct_count"
            | "try_sum"
            | "try_avg"
            | "total"
            | "grouping"
            | "grouping_id"
            | "json_group_array"
            | "json_group_object"
            | "topk"
            | "map_union"
            | "first_value"
            | "last_value"
            | "product"
            | "stats_mode"
            | "array_union_agg"
    )
}

/// A function that is called on a column, so that its qualifier is no schema.
pub fn is_method(function: &str) -> bool {
    matches!(
        function,
        "value"
            | "query"
            | "exist"
            | "nodes"
            | "tostring"
            | "getstringval"
            | "getclobval"
            | "getnumberval"
            | "stastext"
            | "stdistance"
            | "getancestor"
            | "getlevel"
    )
}

/// A name that stands for a value of the system, in every dialect that has it.
pub fn is_system_value(name: &str) -> bool {
    matches!(
        name,
        "current_date"
            | "current_time"
            | "current_timestamp"
            | "current_datetime"
            | "current_user"
            | "current_role"
            | "current_schema"
            | "current_catalog"
            | "current_path"
            | "localtime"
            | "localtimestamp"
            | "session_user"
            | "system_user"
            | "sysdate"
            | "systimestamp"
            | "utc_date"
            | "utc_time"
            | "utc_timestamp"
            | "dbtimezone"
            | "sessiontimezone"
            | "ora_rowscn"
            | "connect_by_isleaf"
            | "connect_by_iscycle"
            | "grouping__id"
            | "input__file__name"
            | "block__offset__inside__file"
            | "_partitiontime"
            | "_partitiondate"
            | "_table_suffix"
            | "_file_name"
            | "ctid"
            | "tableoid"
            | "sqlerrm"
            | "sqlcode"
            | "sqlstate"
    ) || name.starts_with("metadata$")
}

/// Where a function takes a bare date part, as in `DATEADD(day, 1, d)`.
#[derive(Clone, Copy)]
pub enum DatePartAt {
    First,
    /// Other vendors have a function of the same name with two arguments and no part.
    FirstOfThree,
    FirstOrLast,
    Last,
}

pub fn date_part_at(function: &str) -> Option<DatePartAt> {
    Some(match function {
        "datepart" | "datename" | "date_part" | "datetrunc" | "extract" | "date_bucket"
        | "timestampadd" | "timestampdiff" | "timeadd" => DatePartAt::First,
        "dateadd" | "datediff" | "datediff_big" | "timediff" | "date_add" | "date_sub"
        | "timestamp_add" => DatePartAt::FirstOfThree,
        "date_trunc" | "date_diff" | "timestamp_diff" | "last_day" => DatePartAt::FirstOrLast,
        "datetime_diff" | "time_diff" | "timestamp_trunc" | "datetime_trunc" | "time_trunc" => {
            DatePartAt::Last
        }
        _ => return None,
    })
}

pub fn is_date_part(word: &str) -> bool {
    let word = crate::names::key(word);
    let is_unit = |unit: &str| {
        matches!(
            unit.strip_suffix('s').unwrap_or(unit),
            "year"
                | "quarter"
                | "month"
                | "week"
                | "day"
                | "hour"
                | "minute"
                | "second"
                | "millisecond"
                | "microsecond"
                | "nanosecond"
                | "isoweek"
                | "isoyear"
                | "dayofweek"
                | "dayofyear"
                | "weekday"
                | "epoch"
                | "decade"
                | "century"
        )
    };
    // MySQL joins two: `DAY_HOUR`.
    word.trim_start_matches("sql_tsi_").split('_').all(is_unit)
}

pub fn is_short_date_part(word: &str) -> bool {
    matches!(
        crate::names::key(word).as_str(),
        "y" | "yy"
            | "yyyy"
            | "yr"
            | "yrs"
            | "q"
            | "qq"
            | "qtr"
            | "m"
            | "mm"
            | "mon"
            | "mons"
            | "w"
            | "wk"
            | "ww"
            | "d"
            | "dd"
            | "dy"
            | "dw"
            | "dow"
            | "doy"
            | "h"
            | "hh"
            | "hr"
            | "hrs"
            | "mi"
            | "n"
            | "min"
            | "mins"
            | "s"
            | "ss"
            | "sec"
            | "secs"
            | "ms"
            | "msec"
            | "mcs"
            | "us"
            | "ns"
            | "iso_week"
            | "weekofyear"
            | "dayofmonth"
            | "epoch_second"
            | "epoch_millisecond"
            | "epoch_microsecond"
            | "epoch_nanosecond"
            | "dayofweekiso"
    )
}

/// A table function whose argument is a file's path.
pub fn reads_file(function: &str) -> bool {
    function.starts_with("read_")
        || matches!(
            function,
            "parquet_scan"
                | "iceberg_scan"
                | "delta_scan"
                | "st_read"
                | "cloud_files"
                | "s3"
                | "s3cluster"
                | "gcs"
                | "file"
                | "files"
                | "url"
                | "hdfs"
                | "deltalake"
        )
}

/// For a table function that names a table, the number of arguments before that name.
pub fn names_table_after(function: &str) -> Option<usize> {
    match function {
        "remote" | "remotesecure" | "cluster" | "clusterallreplicas" | "mysql" | "postgresql" => {
            Some(1)
        }
        "table_changes" | "dictionary" | "query_table" => Some(0),
        _ => None,
    }
}

/// A table function that runs SQL elsewhere, so that its sources cannot be seen.
pub fn runs_remote_sql(function: &str) -> bool {
    matches!(
        function,
        "openquery"
            | "openrowset"
            | "dblink"
            | "external_query"
            | "result_scan"
            | "query"
            | "crosstab"
            | "postgres_query"
            | "mysql_query"
    )
}

/// Flink's and Spark's table functions that add a window to each row.
pub fn is_windowing(function: &str) -> bool {
    matches!(function, "tumble" | "hop" | "cumulate" | "session")
}

/// The columns of a table function that has no column list.
pub fn generated_columns(function: &str) -> Option<&'static [&'static str]> {
    Some(match function {
        "flatten" => &["seq", "key", "path", "index", "value", "this"],
        "split_to_table" | "strtok_split_to_table" => &["seq", "index", "value"],
        "string_split" => &["value", "ordinal"],
        "openjson" => &["key", "value", "type"],
        "json_each" | "json_each_text" | "jsonb_each" | "jsonb_each_text" | "each" => {
            &["key", "value"]
        }
        "json_array_elements"
        | "json_array_elements_text"
        | "jsonb_array_elements"
        | "jsonb_array_elements_text" => &["value"],
        "range" => &["id", "range"],
        "numbers" => &["number"],
        "generator" => &[],
        _ => return None,
    })
}

/// A function that Hive and Spark allow in a select list, where it may make several columns.
pub fn is_generator(function: &str) -> bool {
    matches!(
        function.trim_end_matches("_outer"),
        "explode" | "posexplode" | "inline" | "stack" | "json_tuple" | "parse_url_tuple"
    )
}

/// A table function whose alias names each value that it returns.
pub fn returns_elements(function: &str) -> bool {
    matches!(
        function,
        "unnest"
            | "table"
            | "generate_series"
            | "generate_subscripts"
            | "string_to_table"
            | "regexp_split_to_table"
            | "regexp_matches"
            | "json_object_keys"
            | "jsonb_object_keys"
            | "jsonb_path_query"
    )
}

/// The type of a call's result, from those of its arguments.
pub fn result_type(function: &str, arguments: &[Type]) -> Type {
    let widest = |types: &[Type]| types.iter().copied().reduce(Type::widen).unwrap_or_default();
    let first = arguments.first().copied().unwrap_or_default();
    match function {
        "count"
        | "count_big"
        | "count_if"
        | "countif"
        | "row_number"
        | "rank"
        | "dense_rank"
        | "approx_count_distinct"
        | "unix_timestamp" => Type::Integer(8),
        "length" | "len" | "char_length" | "datediff" | "year" | "month" | "day" | "hour"
        | "ntile" | "instr" | "size" => Type::Integer(4),
        "min" | "max" | "abs" | "any_value" | "first_value" | "last_value" | "lag" | "lead"
        | "nullif" | "max_by" | "min_by" | "first" | "last" => first,
        "coalesce" | "nvl" | "ifnull" | "greatest" | "least" => widest(arguments),
        "if" | "iif" | "iff" | "nvl2" => widest(arguments.get(1..).unwrap_or_default()),
        "sum" => match first {
            Type::Integer(bytes) => Type::Integer(bytes.max(8)),
            Type::Float(_) => Type::Float(8),
            Type::Decimal(_) => first,
            _ => Type::Unknown,
        },
        "upper" | "lower" | "trim" | "ltrim" | "rtrim" if matches!(first, Type::Text(_)) => first,
        "upper" | "lower" | "trim" | "ltrim" | "rtrim" | "concat" | "concat_ws" | "substr"
        | "substring" | "replace" | "regexp_replace" | "regexp_extract" | "lpad" | "rpad"
        | "md5" | "to_char" | "date_format" | "get_json_object" | "listagg" | "string_agg"
        | "group_concat" | "split_part" => Type::Text(0),
        "map" | "str_to_map" | "map_from_arrays" | "map_from_entries" | "map_concat" => Type::Map,
        "to_date" | "date" | "current_date" | "curdate" => Type::Date,
        "to_timestamp" | "now" | "getdate" | "current_timestamp" | "systimestamp" => {
            Type::Timestamp
        }
        _ => Type::Unknown,
    }
}
