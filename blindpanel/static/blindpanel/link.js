// Sends a one-time link's token, which follows the "#", in the form's body, and takes it out of the address.
{
  const send = () => {
    const field = document.querySelector("[name=link_secret]");
    // "#main" is the link that skips to the content.
    if (!location.hash.includes("/")) return;
    field.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    field.form.submit();
  };
  addEventListener("hashchange", send);
  send();
}
