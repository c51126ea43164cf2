package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

type object = map[string]any

const schemaPlace = "#/components/schemas/"

// schemaTypes has the Go type of each schema that an operation names.
var schemaTypes = map[string]reflect.Type{
	"NewJob":      reflect.TypeFor[newJob](),
	"Retry":       reflect.TypeFor[retry](),
	"Values":      reflect.TypeFor[values](),
	"Reassign":    reflect.TypeFor[reassign](),
	"Cancel":      reflect.TypeFor[seen](),
	"Failure":     reflect.TypeFor[failure](),
	"Job":         reflect.TypeFor[job.JSON](),
	"JobDetail":   reflect.TypeFor[jobDetail](),
	"JobPage":     reflect.TypeFor[jobPage](),
	"FileList":    reflect.TypeFor[fileList](),
	"ProcessList": reflect.TypeFor[processList](),
	"MailPage":    reflect.TypeFor[mailPage](),
	"NoticePage":  reflect.TypeFor[noticePage](),
}

func serveDescription(w http.ResponseWriter, _ *http.Request) {
	description, err := describe()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(description) // the caller may have left
}

// describe returns the API's description in OpenAPI 3.1.
func describe() (object, error) {
	schemas := object{}
	for name, goType := range schemaTypes {
		schema, err := schemaOf(goType)
		if err != nil {
			return nil, err
		}
		if name == "JobPage" { // so that a generated client has one class for a job
			schema.Properties["jobs"].Items = &jsonschema.Schema{Ref: schemaPlace + "Job"}
		}
		schemas[name] = schema
	}
	paths := map[string]object{}
	for _, op := range operations() {
		if paths[op.path] == nil {
			paths[op.path] = object{}
		}
		paths[op.path][strings.ToLower(op.method)] = op.describe()
	}
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": "mailrun", "version": "1", "description": "Starts jobs, follows them, and does what an operator does."},
		"servers":    []object{{"url": Root}},
		"security":   []object{{"token": []string{}}},
		"paths":      paths,
		"components": object{"schemas": schemas, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}, nil
}

func schemaOf(goType reflect.Type) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(goType, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():   {Type: "string", Format: "date-time"},
		reflect.TypeFor[queue.State](): {Type: "string", Description: states},
	}})
	if err == nil {
		suitClients(schema)
	}
	return schema, err
}

// suitClients lets an object gain members without breaking a client that was made from this description, and spares
// clients the null that Go could give for a list, and that the API never does.
func suitClients(schema *jsonschema.Schema) {
	if schema.Items != nil {
		schema.Types = nil
		schema.Type = "array"
		suitClients(schema.Items)
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	for _, member := range schema.Properties {
		suitClients(member)
	}
}

func (op operation) describe() object {
	text := object{"type": "string"}
	parameters := []object{}
	for part := range strings.SplitSeq(op.path, "/") {
		if strings.HasPrefix(part, "{") {
			parameters = append(parameters, object{"name": strings.Trim(part, "{}"), "in": "path", "required": true, "schema": text})
		}
	}
	for _, p := range op.parameters {
		described := object{"name": p.name, "in": "query", "description": p.description, "schema": text}
		if p.isHeader {
			described["in"] = "header"
		}
		if p.name == "limit" {
			described["schema"] = object{"type": "integer", "minimum": 1, "maximum": largestPage}
		}
		parameters = append(parameters, described)
	}
	described := object{"operationId": op.id, "summary": op.summary, "parameters": parameters, "responses": op.describeAnswers()}
	if op.body != "" {
		described["requestBody"] = object{"required": true, "content": jsonOf(op.body)}
	}
	return described
}

func (op operation) describeAnswers() object {
	answers := object{"default": object{"description": "Nothing was done, for the problems given.", "content": jsonOf("Failure")}}
	switch {
	case op.answer == nothing:
		answers["204"] = object{"description": "Done."}
	case op.answer == aFile:
		bytes := object{"schema": object{"type": "string", "format": "binary"}}
		answers["200"] = object{"description": "The file.", "content": object{"application/octet-stream": bytes}}
	case op.body == "NewJob":
		answers["201"] = object{"description": "The new job.", "content": jsonOf(op.answer)}
		answers["200"] = object{"description": "The job that this Idempotency-Key has already started.", "content": jsonOf(op.answer)}
	default:
		answers["200"] = object{"description": "Done.", "content": jsonOf(op.answer)}
	}
	return answers
}

func jsonOf(schema string) object {
	return object{"application/json": object{"schema": object{"$ref": schemaPlace + schema}}}
}
