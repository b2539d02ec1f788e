package udx

// ReplaceBadValues is the choice of BadValuesParam that keeps a record with a bad value.
const ReplaceBadValues = "replace"

// ReplacedValues is the figure in the summary that counts what it replaced.
const ReplacedValues = "bad values replaced"

// BadValuesParam binds the setting that the engine and the parsers share.
func BadValuesParam(choice *string) Param {
	return Param{
		Name: "bad_values", Value: choice, Choices: []string{"refuse", ReplaceBadValues},
		Help: "Refuse a record that has a NUL, a forbidden control character or a JSON NaN, or replace that with U+FFFD or NULL",
	}
}
