package dev.refcask.e2e.web;

import dev.refcask.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The headless Chromium on the PATH, which can reach only this machine. */
record Chromium(ChromeDriverService service, RemoteWebDriver driver) implements AutoCloseable {
  static Chromium start() throws IOException {
    Tools.debian("chromium", "chromium-driver");
    var options = new ChromeOptions().setBinary(onPath("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--no-first-run",
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    ChromeDriverService service =
        new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build();
    service.start();
    try {
      return new Chromium(service, new RemoteWebDriver(service.getUrl(), options, false));
    } catch (RuntimeException e) {
      service.stop();
      throw e;
    }
  }

  void open(String url) {
    driver.get(url);
  }

  void click(String linkText) {
    driver.findElement(By.linkText(linkText)).click();
  }

  WebElement one(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  List<WebElement> all(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  String text(String selector) {
    return one(selector).getText();
  }

  @Override
  public void close() {
    try (service) {
      driver.quit();
    }
  }

  private static File onPath(String program) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(program + " is not on the PATH"))
        .toFile();
  }
}
