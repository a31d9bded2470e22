// Scoreboard plays releases of the shop, and sets what rolltop says of each against what the customers got.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

const shopScript = "e2e/shop/shop"

func main() {
	set := flag.String("set", "e2e/shop/releases", "the `FOLDER` whose bad and harmless folders have the releases")
	only := flag.String("only", "", "play only the releases whose name matches `REGEXP`")
	lanes := flag.Int("lanes", 6, "how many shops run at once")
	out := flag.String("out", filepath.Join(os.TempDir(), "rolltop-scoreboard"), "the `FOLDER` for recordings and logs")
	flag.Parse()
	log.SetFlags(log.Ltime)
	if err := run(*set, *only, *out, *lanes); err != nil {
		log.Fatal(err)
	}
}

func run(set, only, out string, lanes int) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	files, _ := filepath.Glob(filepath.Join(set, "*", "*.sh")) // only a bad pattern fails, and then nothing is found
	files = slices.DeleteFunc(files, func(file string) bool { return !wanted.MatchString(filepath.Base(file)) })
	if len(files) == 0 {
		return fmt.Errorf("no release in %s matches %q. Run this from the project's root", set, only)
	}
	binary, err := filepath.Abs(filepath.Join(out, "bin", "rolltop"))
	if err != nil {
		return err
	}
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}

	results, free := make([]result, len(files)), make(chan struct{}, lanes)
	var all sync.WaitGroup
	for i, file := range files {
		free <- struct{}{}
		all.Go(func() {
			defer func() { <-free }()
			results[i] = newPlay(file, fmt.Sprint("shop-", i+1), binary, out).run()
			log.Println(results[i].row())
		})
	}
	all.Wait()
	if !printScores(os.Stdout, results) {
		return fmt.Errorf("some releases could not be played; their logs are in %s", out)
	}
	return nil
}
