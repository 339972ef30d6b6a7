<?xml version="1.0" encoding="UTF-8"?>
<!-- No BOM, and only Netty's lowest jars. So all of Hedgerow's other jars run on those older ones. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example</groupId><artifactId>applications</artifactId><version>1</version></parent>
  <artifactId>own-netty-buffer</artifactId>

  <dependencies>
    <dependency><groupId>io.netty</groupId><artifactId>netty-buffer</artifactId><version>4.1.114.Final</version></dependency>
  </dependencies>
</project>
