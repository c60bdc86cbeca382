-- flink: the object behind a connector, with its secrets masked
CREATE TEMPORARY TABLE clicks (id BIGINT) WITH ('connector' = 'kafka', 'topic' = 'web.clicks',
  'properties.sasl.jaas.config' = 'Login required password="hunter2";');
CREATE TABLE users (id BIGINT) WITH ('connector' = 'jdbc', 'table-name' = 'users',
  'url' = 'jdbc:mysql://app:hunter2@db:3306/shop?password=hunter2&ssl=true', 'password' = 'hunter2');
CREATE TABLE hits (id BIGINT) WITH ('connector' = 'elasticsearch-7', 'index' = 'hits')

-- hive: a location
CREATE EXTERNAL TABLE raw (line STRING) STORED AS TEXTFILE LOCATION 'hdfs://nn/data/raw'

-- snowflake: a file's name keeps no signature
COPY INTO t FROM 'azure://a.blob.core.windows.net/c/f.csv?sv=1&sig=hunter2'
