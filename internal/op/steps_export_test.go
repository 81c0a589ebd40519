package op

var StepsToAnnotate = annotationSteps
