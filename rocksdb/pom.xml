<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>hedgerow-rocksdb</artifactId>
  <description>State machines and a key-value store that keep their state in RocksDB.</description>

  <properties>
    <internal>true</internal>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
  </dependencies>
</project>
