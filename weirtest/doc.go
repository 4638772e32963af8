// Package weirtest is a strict, scripted stand-in for the model providers, for
// tests and demos that run offline.
//
// A [Provider] is an [net/http.Handler]. The end of the path picks the dialect:
//
//	Anthropic  /v1/messages, /v1/messages/count_tokens
//	Responses  /responses, /responses/input_tokens
//	Chat       /chat/completions
//	Gemini     :generateContent, :streamGenerateContent, :countTokens
//
// Other paths get a 404 and a WebSocket upgrade a 426. Any API key will do, but
// there must be one. Bodies may be compressed with gzip or zstd.
//
// # Checks
//
// A history that the real API would refuse is refused with that API's status,
// error shape and wording: a call without its result, a message out of place,
// empty text, a fifth cache breakpoint, a prompt beyond the window. Unknown
// fields and block types are accepted. Call ids must be unique in a
// conversation, which is stricter than OpenAI. Sampling parameters, schemas and
// the contents of images are not checked.
//
// # Thinking
//
// Thinking is signed to the parsed content before it, so key order, cache marks
// and string or array form make no difference. The signature holds all the
// state and outlives the Provider. After a changed prefix, Anthropic answers
// with a 400 unless the request asks for drop_block, and Responses drops the
// reasoning without an error; see [Request.Dropped]. A client that removes a
// reasoning item must also remove the ids of the items that followed it.
// Gemini's signatures are bound to nothing, but every step of the current turn
// needs one.
//
// # Usage
//
// A block costs its o200k tokens plus 4, and an image or a document 1,500. Each
// model has its own prompt cache, whose entries can be read once the reply that
// wrote them has begun:
//
//	           written at                     found from           minimum  lifetime
//	Anthropic  each breakpoint                20 positions back    512      5m or 1h
//	OpenAI     the end, and each breakpoint   any later position   1,024    30m
//	Gemini     every block                    any later position   4,096    5m
//
// The package shares no code with Weir's codecs, so that it can judge them.
package weirtest
