<?xml version="1.0" encoding="UTF-8"?>
<!-- It has no parent, whose versions of other libraries would be imposed on whoever imports it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.hedgerow</groupId>
  <artifactId>hedgerow-bom</artifactId>
  <version>2.0.0</version>
  <packaging>pom</packaging>
  <description>The versions of Hedgerow's libraries that belong together.</description>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-sim</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-kv</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-rocksdb</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-micrometer</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-jackson</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-spring-boot-starter</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-planner</artifactId><version>${project.version}</version></dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.2.0</version></plugin>
        <!-- So that spotless:apply, which visits every module, finds its plugin here too. -->
        <plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId><version>3.11.0</version></plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
