// Checks a log with other people's libraries, and holds a witness's key. See ../witness.py.
//
//	logtool follow URL KEY CHECKPOINT INDEX...   the log grew from that file, and has these entries
//	logtool fsck URL KEY                         every tile follows from the entries
//	logtool proof FILE ENTRY KEY [WITNESS...]    a tlog-proof holds for an entry in base64
//	logtool agent SOCKET                         an ssh-agent with a new key
package main

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/transparency-dev/formats/log"
	cosignature "github.com/transparency-dev/formats/note"
	tlogproof "github.com/transparency-dev/formats/proof"
	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/tessera/api"
	"github.com/transparency-dev/tessera/api/layout"
	"github.com/transparency-dev/tessera/client"
	"github.com/transparency-dev/tessera/fsck"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/mod/sumdb/note"
)

const (
	// Each of fsck's workers ends at its first wrong tile, and fsck hangs once none is left.
	fsckWorkers  = 8
	fsckDeadline = 60 * time.Second
)

var (
	ctx    = context.Background()
	hasher = rfc6962.DefaultHasher
)

type report map[string]any

func main() {
	var found report
	switch words := os.Args[2:]; os.Args[1] {
	case "follow":
		found = follow(fetcher(words[0]), must(note.NewVerifier(words[1])), words[2], words[3:])
	case "fsck":
		found = checkAll(fetcher(words[0]), must(note.NewVerifier(words[1])))
	case "proof":
		found = checkProof(words[0], words[1], must(note.NewVerifier(words[2])), words[3:])
	case "agent":
		serveAgent(words[0])
	default:
		require(errors.New("no such command"))
	}
	require(json.NewEncoder(os.Stdout).Encode(found))
}

func follow(files *client.HTTPFetcher, key note.Verifier, kept string, indexes []string) report {
	old := checkpointIn(must(os.ReadFile(kept)), key)
	last := checkpointIn(must(files.ReadCheckpoint(ctx)), key)
	builder := must(client.NewProofBuilder(ctx, last.Size, files.ReadTile))
	growth := must(builder.ConsistencyProof(ctx, old.Size, last.Size))
	require(proof.VerifyConsistency(hasher, old.Size, last.Size, growth, old.Hash, last.Hash))

	entries, paths := [][]byte{}, [][][]byte{}
	for _, word := range indexes {
		index := must(strconv.ParseUint(word, 10, 64))
		number, place := index/layout.EntryBundleWidth, index%layout.EntryBundleWidth
		bundle := must(client.GetEntryBundle(ctx, files.ReadEntryBundle, number, last.Size))
		entry, path := bundle.Entries[place], must(builder.InclusionProof(ctx, index))
		require(proof.VerifyInclusion(hasher, index, last.Size, hasher.HashLeaf(entry), path, last.Hash))
		entries, paths = append(entries, entry), append(paths, path)
	}
	return report{"size": last.Size, "consistency": growth, "entries": entries, "inclusion": paths}
}

func checkAll(files *client.HTTPFetcher, key note.Verifier) report {
	time.AfterFunc(fsckDeadline, func() { require(errors.New("fsck did not end")) })
	require(fsck.New(key.Name(), key, files, leafHashes, fsck.Opts{N: fsckWorkers}).Check(ctx))
	return report{"size": checkpointIn(must(files.ReadCheckpoint(ctx)), key).Size}
}

func leafHashes(data []byte) (hashes [][]byte, err error) {
	var bundle api.EntryBundle
	err = bundle.UnmarshalText(data)
	for _, entry := range bundle.Entries {
		hashes = append(hashes, hasher.HashLeaf(entry))
	}
	return hashes, err
}

func checkProof(file, entry string, key note.Verifier, witnesses []string) report {
	var read tlogproof.TLogProof
	require(read.Unmarshal(must(os.ReadFile(file))))
	tree, path := checkpointIn(read.Checkpoint, key), [][]byte{}
	for _, hash := range read.Hashes {
		path = append(path, hash[:])
	}
	leaf := hasher.HashLeaf(must(base64.StdEncoding.DecodeString(entry)))
	require(proof.VerifyInclusion(hasher, read.Index, tree.Size, leaf, path, tree.Hash))

	cosigned := map[string]int64{}
	for _, text := range witnesses {
		witness := must(cosignature.NewVerifierForCosignatureV1(text))
		signed := must(note.Open(read.Checkpoint, note.VerifierList(witness)))
		cosigned[witness.Name()] = must(cosignature.CoSigV1Timestamp(signed.Sigs[0])).Unix()
	}
	return report{"index": read.Index, "cosigned": cosigned, "text": string(read.Marshal())}
}

// serveAgent prints the key's fingerprint once it listens.
func serveAgent(socket string) {
	public, private, err := ed25519.GenerateKey(nil)
	require(err)
	keys := agent.NewKeyring()
	require(keys.Add(agent.AddedKey{PrivateKey: private}))
	listener := must(net.Listen("unix", socket))
	fmt.Println(ssh.FingerprintSHA256(must(ssh.NewPublicKey(public))))
	for {
		go agent.ServeAgent(keys, must(listener.Accept()))
	}
}

// fetcher uses no proxy, whatever the environment says.
func fetcher(address string) *client.HTTPFetcher {
	direct := &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	return must(client.NewHTTPFetcher(must(url.Parse(address)), direct))
}

func checkpointIn(text []byte, key note.Verifier) *log.Checkpoint {
	checkpoint, _, _, err := log.ParseCheckpoint(text, key.Name(), key)
	require(err)
	return checkpoint
}

func must[T any](value T, err error) T {
	require(err)
	return value
}

func require(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "refused:", err)
		os.Exit(1)
	}
}
