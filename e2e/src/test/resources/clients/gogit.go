// gogit clone|shallow|push|pull URL TOKEN FOLDER
package main

import (
	"log"
	"os"

	git "github.com/go-git/go-git"
	"github.com/go-git/go-git/plumbing/transport/http"
)

func main() {
	action, url, folder := os.Args[1], os.Args[2], os.Args[4]
	auth := &http.BasicAuth{Username: "git", Password: os.Args[3]}
	if err := run(action, url, folder, auth); err != nil {
		log.Fatal(err)
	}
}

func run(action, url, folder string, auth *http.BasicAuth) error {
	if action == "clone" || action == "shallow" {
		options := &git.CloneOptions{URL: url, Auth: auth}
		if action == "shallow" {
			options.Depth, options.SingleBranch, options.Tags = 1, true, git.NoTags
			options.ReferenceName = "refs/heads/main"
		}
		_, err := git.PlainClone(folder, false, options)
		return err
	}
	repository, err := git.PlainOpen(folder)
	if err != nil {
		return err
	}
	if action == "push" {
		return repository.Push(&git.PushOptions{Auth: auth})
	}
	return repository.Fetch(&git.FetchOptions{Auth: auth})
}
