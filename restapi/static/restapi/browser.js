// Starts Swagger UI, with the study of the page that linked here filled in. It calls no other site.
const place = document.getElementById("api");
const study = new URLSearchParams(location.search).get("study") ?? undefined;

// The page has its own heading and landmarks, so only the button for the token and the operations are drawn.
const layout = ({ React }) => ({
  components: {
    Operations: ({ getComponent, specSelectors }) => {
      const parts = [getComponent("SvgAssets"), getComponent("AuthorizeBtnContainer", true), getComponent("operations", true)];
      const drawn = specSelectors.loadingStatus() === "success" ? parts : [];
      return React.createElement("div", { className: "swagger-ui" }, ...drawn.map((part) => React.createElement(part)));
    },
  },
});

SwaggerUIBundle({
  domNode: place,
  url: place.dataset.schema,
  plugins: [layout],
  layout: "Operations",
  validatorUrl: null,
  syntaxHighlight: false,
  parameterMacro: (operation, parameter) => (parameter.name === "study_id" ? study : parameter.default),
});
