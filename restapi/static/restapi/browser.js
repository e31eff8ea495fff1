// Starts Swagger UI, with the study of the page that linked here filled in. It calls no other site.
const place = document.getElementById("api");
const study = new URLSearchParams(location.search).get("study") ?? undefined;

SwaggerUIBundle({
  domNode: place,
  url: place.dataset.schema,
  validatorUrl: null,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  parameterMacro: (operation, parameter) => (parameter.name === "study_id" ? study : undefined),
});
