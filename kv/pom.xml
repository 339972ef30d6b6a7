<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-kv</artifactId>
  <description>A multi-version key-value store on the library's public API.</description>

  <properties>
    <internal>false</internal>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-sim</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
